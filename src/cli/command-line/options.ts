/** The arguments and options that several commands declare. */
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { isLabelSelector } from '../../api/syntax/selector.js';

export const namespaceOption = new Option('-n, --namespace <NAME>', "The namespace (default: the context's)").argParser(
  parseNamespace,
);
export const contextOption = new Option('--context <NAME>', 'The kubeconfig context').argParser(collect);
export const kubeconfigOption = new Option('--kubeconfig <FILE>', 'The kubeconfig file');

export const allNamespacesOption = new Option('-A, --all-namespaces', 'Look in every namespace');
export const selectorOption = new Option(
  '-l, --selector <SELECTOR>',
  'Only the HelmCharts with these labels, such as team=web',
).argParser(parseSelector);

export const jsonOption = new Option('-o, --output <FORMAT>', 'The output format').choices(['json']);
export const variablesOption = new Option(
  '--variables <NAMESPACE/NAME>',
  "The ConfigMap that holds the cluster's variables",
);

export const FILENAME_HELP = 'A file, a folder, or - for stdin. It may be repeated.';

/** Parses an option that may be repeated. */
export function collect(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

/** An empty argument is most often an unset shell variable, so it must not count as an argument that was left out. */
export function parseNonEmpty(value: string): string {
  if (value === '') throw new InvalidArgumentError('It must not be empty.');
  return value;
}

/** Accepts a plain name, or a name as `kubectl get -o name` prints it. */
export function parseChartName(value: string): string {
  return parseNonEmpty(value).replace(/^helmcharts?(\.[a-z.]+)?\/(?=.)/, '');
}

export function parseRevision(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError('REVISION must be a number from 1.');
  return Number(value);
}

/** An empty selector would match every HelmChart, which is not what an unset shell variable should do. */
function parseSelector(value: string): string {
  if (!isLabelSelector(parseNonEmpty(value.trim()))) throw new InvalidArgumentError('It is not a label selector.');
  return value;
}

/** As in kubectl, an empty value selects the context's namespace. */
function parseNamespace(value: string): string {
  if (!/^([a-z0-9][a-z0-9-]*)?$/.test(value)) throw new InvalidArgumentError('It is not the name of a namespace.');
  return value;
}
