// Jest loads each test file's modules anew, so the controller and the runner would be compiled again and always run
// cold. This loads them once for each worker, outside the sandbox.
import { createRequire } from 'node:module';
import Environment from '../../support/jest-environment.js';

export default class extends Environment {
  constructor(...args) {
    super(...args);
    this.global.LocalController = createRequire(import.meta.url)(process.env.LOCAL_CONTROLLER_BUNDLE).LocalController;
  }
}
