const project = (name, transformOptions = {}) => ({
  displayName: name,
  testMatch: [`<rootDir>/test/${name}/**/*.test.ts`],
  testEnvironment: '<rootDir>/test/support/jest-environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['<rootDir>/test/support/transform.js', transformOptions] },
});

const runner = {
  ...project('runner', { importsUpFront: true }),
  globalSetup: '<rootDir>/test/runner/support/temporary-folder.js',
};

export default { projects: [project('unit'), project('model'), runner, project('e2e'), project('long')] };
