const project = (name) => ({
  displayName: name,
  testMatch: [`<rootDir>/test/${name}/**/*.test.ts`],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      'ts-jest',
      { useESM: true, tsconfig: { module: 'esnext', target: 'es2023', isolatedModules: true, esModuleInterop: true } },
    ],
  },
});

const runner = { ...project('runner'), globalSetup: '<rootDir>/test/runner/support/temporary-folder.js' };

export default { projects: [project('unit'), project('model'), runner, project('e2e'), project('long')] };
