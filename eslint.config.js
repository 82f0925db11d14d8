import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

/** What each folder may import from the others. Anything not listed here is refused. */
const LAYERS = {
  'src/api': [],
  'src/runtime': ['api/key'],
  'src/telemetry': [],
  'src/kube': ['api/', 'runtime/'],
  'src/redaction': [],
  'src/template': [],
  'src/job': ['api/', 'kube/types', 'template/'],
  'src/reconcile': ['api/', 'job/', 'kube/', 'redaction/', 'runtime/', 'telemetry/'],
  'src/cli': ['api/', 'job/digest', 'kube/'],
  // Only the modules that are free of libraries, and types: the runner's start-up time is paid by every Job.
  'job-image/src': ['../src/api/', '../src/kube/types', '../src/redaction/'],
};

const layerRules = Object.entries(LAYERS).map(([folder, allowed]) => {
  const others = { regex: `^\\.\\./(?!${allowed.join('|') || '$'})`, message: `${folder} may not import this.` };
  const client = { regex: '^@kubernetes/client-node', message: 'Only src/kube uses the client.' };
  return {
    files: [`${folder}/**/*.ts`],
    rules: { 'no-restricted-imports': ['error', { patterns: folder === 'src/kube' ? [others] : [others, client] }] },
  };
});

export default defineConfig(
  { ignores: ['dist/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['**/*.{js,mjs,cjs}'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['{src,job-image,scripts}/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
      complexity: ['error', 20],
      'max-depth': ['error', 3],
      'max-lines': ['error', 250],
    },
  },
  layerRules,
);
