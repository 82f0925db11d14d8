/** The objects that a first install would make, with no cluster. */
import { isDeepStrictEqual } from 'node:util';
import { flagsOf } from '../../../../src/api/runner/helm-arguments.js';
import { FOLDER, type UpgradeRequest } from '../../../../src/api/runner/request.js';
import { crdsToInstall } from '../../chart/crds.js';
import type { Warning } from '../../io/log.js';
import { Scratch } from '../../io/scratch.js';
import { bodyOf, edited, manifestOf } from '../../objects/manifest.js';
import { template } from '../../plan/render.js';
import { hideSecretData } from '../../release/record/secrecy.js';
import type { Inspection } from '../execute.js';
import { releaseContextOf, upgradeContextOf, withFieldsNamed, type World } from '../world.js';

export interface RenderOptions {
  kubeVersion?: string;
  apiVersions?: string[];
  /** Writes an object that had secrets in it. Without this, they are shown. */
  printRedacted?: (object: object) => string;
}

export interface Rendering extends Inspection {
  manifest: string;
  warnings: Warning[];
}

/** What it throws is redacted. */
export async function render(request: UpgradeRequest, world: World, options: RenderOptions = {}): Promise<Rendering> {
  const { kubeVersion, apiVersions = [], printRedacted } = options;
  const base = releaseContextOf({ ...request, action: 'Plan' as const }, world);
  const { log } = base;
  const redact = (text: string): string => log.redact(text);
  const scratch = new Scratch();
  try {
    await log.hideSecretsIn((world.root ?? '') + FOLDER.secrets);
    const context = await upgradeContextOf(base, world, scratch);
    const flags = [...flagsOf({ '--kube-version': kubeVersion }), ...apiVersions.map((api) => `--api-versions=${api}`)];
    const crds = request.options.crdPolicy === 'Skip' ? [] : await crdsToInstall(context, flags);
    const whole = manifestOf(crds.map(({ yaml }) => yaml)) + (await template(context, flags));
    if (printRedacted) hideSecretData(context, { manifest: whole });
    const manifest = printRedacted ? await withoutSecretsIn(whole, redact, printRedacted) : whole;
    return { manifest, warnings: log.warnings, files: (await context.source.fetch()).files, redact };
  } catch (error) {
    // eslint-disable-next-line preserve-caught-error -- The cause is not redacted.
    throw new Error(redact(withFieldsNamed((error as Error).message, request, world)));
  } finally {
    scratch.remove();
  }
}

async function withoutSecretsIn(
  manifest: string,
  redact: Inspection['redact'],
  print: (object: object) => string,
): Promise<string> {
  // Loaded late, with the libraries that print a diff.
  const { withoutSecrets } = await import('../../plan/diff.js');
  return edited(manifest, (object) => {
    const body = bodyOf(object);
    const shown = JSON.parse(JSON.stringify(withoutSecrets(body, redact))) as object;
    const text = isDeepStrictEqual(shown, body)
      ? object.yaml
      : (/^# Source: .*\n/m.exec(object.yaml)?.[0] ?? '') + print(shown);
    // A secret may also be in a key, a number or a comment.
    return body.kind === 'Secret' ? text : redact(text);
  });
}
