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

export default { projects: [project('unit'), project('model'), project('e2e'), project('long')] };
