/** Runs one scenario against the controller that deploy/ installs, and prints its figures as a Markdown table. */
import { format } from 'prettier';
import type { Row } from './figures.js';
import { Stage } from './stage.js';

const { title, measure, needsCluster = true } = await import(`./scenarios/${process.argv[2]}.js`);
const rows: Row[] = await measure(needsCluster ? await Stage.open() : undefined);

const lines = rows.map(({ what, result, target }) => {
  const verdict = target ? `${target.text}: ${target.isMet ? 'met' : '**missed**'}` : '';
  return `| ${what} | ${result} | ${verdict} |`;
});
const table = [`| ${title} | Result | Target |`, '| - | - | - |', ...lines].join('\n');
console.log(await format(table, { parser: 'markdown' }));
// The watches never end.
process.exit(0);
