const project = (name) => ({
  displayName: name,
  testMatch: [`<rootDir>/test/${name}/**/*.test.ts`],
  testEnvironment: '<rootDir>/test/support/jest-environment.js',
  cacheDirectory: '<rootDir>/node_modules/.cache/jest',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': '<rootDir>/test/support/transform.js' },
});

const runner = {
  ...project('runner'),
  globalSetup: '<rootDir>/test/runner/support/global-setup.js',
  testEnvironment: '<rootDir>/test/runner/support/jest-environment.js',
};

export default { projects: [project('unit'), project('model'), runner, project('e2e'), project('long')] };
