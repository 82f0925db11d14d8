import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { DEFAULT_ACCOUNT } from '../../api/names.js';
import { dnsLabel, dnsName } from '../../api/schema.js';
import { baseCommand } from '../command-line/base-command.js';
import type { Terminal } from '../command-line/terminal.js';
import { openConnection } from '../connection.js';
import { accountObjects, applyAccount } from '../installation/runner-account.js';
import { toYaml } from '../output/yaml.js';

export function enableCommand({ print, warn }: Terminal): CommandUnknownOpts {
  return baseCommand('enable')
    .summary('Create the account that Jobs need in a namespace')
    .description(
      `The account becomes an admin of that namespace, which is enough for a chart that stays inside it.
Whoever can create a HelmChart or a pod there can use the account's rights.`,
    )
    .argument('<NAMESPACE>', 'The namespace, which has to exist')
    .option('--cluster-admin', 'Let charts install anything, anywhere in the cluster')
    .option('--service-account <NAME>', 'The name of the account', DEFAULT_ACCOUNT)
    .option('--dry-run', 'Print the objects as YAML, and create nothing')
    .action(async (namespace, options) => {
      const { serviceAccount: account, clusterAdmin: isClusterAdmin = false } = options;
      if (!dnsLabel.safeParse(namespace).success) throw new Error(`"${namespace}" is not the name of a namespace`);
      if (!dnsName.min(1).safeParse(account).success)
        throw new Error(`"${account}" is not the name of a ServiceAccount`);
      if (options.namespace && options.namespace !== namespace)
        throw new Error(`-n names ${options.namespace}, but the argument names ${namespace}: leave -n out`);

      const wanted = { account, namespace, isClusterAdmin };
      if (options.dryRun) return print(accountObjects(wanted).map(toYaml).join('---\n').trimEnd());
      await applyAccount(openConnection(options).cluster, wanted, {
        onApplied: ({ kind, metadata }) => print(`${kind.toLowerCase()}/${metadata.name} applied`),
        warn,
      });
    });
}
