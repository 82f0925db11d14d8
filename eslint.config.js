import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import reactHooks from 'eslint-plugin-react-hooks';
import typescript from 'typescript-eslint';

/** What each folder may import from the others. Anything not listed here is refused. */
const LAYERS = {
  'src/api': [],
  'src/runtime': ['api/key'],
  'src/telemetry': [],
  'src/kube': ['api/', 'runtime/', 'text/'],
  'src/text': [],
  'src/redaction': ['text/'],
  'src/template': [],
  'src/job': ['api/', 'kube/types', 'template/', 'text/', 'workloads/'],
  'src/workloads': ['api/', 'kube/types'],
  'src/notify': ['api/', 'kube/', 'telemetry/'],
  'src/reconcile': ['api/', 'job/', 'kube/', 'notify/', 'redaction/', 'runtime/', 'telemetry/', 'workloads/'],
  // The plugin runs the controller's and the runner's own code, so that it cannot disagree with a Job.
  'src/cli': [
    'api/',
    'job/',
    'kube/',
    'reconcile/(decide|observe)/',
    'text/',
    'runtime/(informer|store)',
    'config.js',
    '\\.\\./job-image/src/index.js',
    '\\.\\./package.json',
  ],
};

/** The runner's folders. Each may import only those after it. */
const RUNNER_FOLDERS = ['actions', 'plan', 'drift', 'rollout', 'gate', 'release', 'chart', 'objects', 'helm', 'io'];

const CLIENT = { regex: '^@kubernetes/client-node', message: 'Only src/kube uses the client.' };

// Only the modules that load little, and types: the runner's start-up time is paid by every Job.
const NOT_FOR_RUNNER = {
  regex: '^(\\.\\./)+src/(?!api/|kube/types|redaction/|text/|workloads/)',
  message: 'The runner may not import this.',
};

/** A folder and those below it, each with how many `../` lead out of the top one. */
function foldersIn(top) {
  const below = readdirSync(top, { recursive: true, withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [top, ...below.map(({ parentPath, name }) => `${parentPath}/${name}`)].map((folder) => ({
    files: [`${folder}/*.ts`],
    up: '\\.\\./'.repeat(folder.split('/').length - top.split('/').length + 1),
  }));
}

const layerRules = Object.entries(LAYERS).flatMap(([top, allowed]) =>
  foldersIn(top).map(({ files, up }) => {
    const others = { regex: `^${up}(?!${allowed.join('|') || '$'})`, message: `${top} may not import this.` };
    return {
      files,
      rules: { 'no-restricted-imports': ['error', { patterns: top === 'src/kube' ? [others] : [others, CLIENT] }] },
    };
  }),
);

const restricted = (files, ...patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });

const runnerRules = RUNNER_FOLDERS.flatMap((top, index) =>
  foldersIn(`job-image/src/${top}`).map(({ files, up }) => {
    const below = RUNNER_FOLDERS.slice(index + 1).map((folder) => `${folder}/`);
    const regex = `^${up}(?!${[...below, '\\.\\./'].join('|')})`;
    return restricted(
      files,
      { regex, message: `${top}/ may import only the folders below it.` },
      NOT_FOR_RUNNER,
      CLIENT,
    );
  }),
);

/** Only the unit tests, and the Job's own plumbing in `main`, look behind the front door. */
const frontDoorRules = [
  restricted(
    ['job-image/src/*.ts'],
    { regex: '^\\./(?!index|io/|helm/)', message: 'Come in through index.ts.' },
    NOT_FOR_RUNNER,
    CLIENT,
  ),
  restricted(['job-image/src/index.ts'], NOT_FOR_RUNNER, CLIENT),
  {
    ...restricted(['test/**/*.ts', 'scripts/**/*.ts'], {
      regex: 'job-image/src/(?!index)',
      message: 'Come in through index.ts.',
    }),
    ignores: ['test/unit/**'],
  },
];

/** Deciding is pure: it imports nothing that can do I/O, waits for nothing, and is told the time. */
const purityRules = foldersIn('src/reconcile/decide').map(({ files, up }) => ({
  files,
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^[^.]|^${up}(?!\\.\\./(api/|job/|kube/types|runtime/backoff|workloads/))`,
            message: 'Deciding is pure.',
          },
        ],
      },
    ],
    'no-restricted-globals': ['error', 'process', 'fetch', 'console', 'performance', 'setTimeout', 'Promise'],
    'no-restricted-properties': ['error', { object: 'Date', property: 'now' }, { object: 'Math', property: 'random' }],
    'no-restricted-syntax': ['error', ':function[async=true]', 'NewExpression[callee.name="Date"][arguments.length=0]'],
  },
}));

/** The page runs in a browser. Of the rest of the source it may know only the types of what its server sends. */
const pageRules = {
  files: ['src/page/**/*.{ts,tsx}'],
  extends: [reactHooks.configs.flat.recommended],
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      {
        patterns: [{ regex: '/(api|cli|job|kube)/', allowTypeImports: true, message: 'The page has only its server.' }],
      },
    ],
    'no-restricted-syntax': [
      'error',
      { selector: 'JSXAttribute[name.name="dangerouslySetInnerHTML"]', message: 'Text stays text.' },
    ],
    // It is about the React Compiler, which the build does not use.
    'react-hooks/incompatible-library': 'off',
  },
};

export default defineConfig(
  { ignores: ['dist/', 'release/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['**/*.{js,mjs,cjs}'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['{src,job-image,scripts}/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.tsx', '.js'] } })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      // Such an import would load the module, and every Job would pay for that.
      '@typescript-eslint/no-import-type-side-effects': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
      complexity: ['error', 20],
      'max-depth': ['error', 3],
      'max-lines': ['error', 250],
    },
  },
  layerRules,
  purityRules,
  runnerRules,
  frontDoorRules,
  pageRules,
);
