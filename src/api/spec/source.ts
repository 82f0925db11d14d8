/** The fields that say which chart, and how to fetch it. */
import * as z from 'zod';
import { rules } from '../schema.js';
import { configMapName, secretName } from './referents.js';

const secret = z.object({ name: secretName });
const configMap = z.object({ name: configMapName });

export const source = {
  chart: z
    .string()
    .max(2048)
    .meta(rules({ rule: "!self.trim().startsWith('-')", message: 'must not start with "-"' }))
    .optional()
    .describe(
      'The chart: a name in `repo`, `stable/NAME`, an `oci://` reference, the URL of an archive or a folder in `git`.',
    ),
  repo: z
    .string()
    .max(2048)
    .optional()
    .describe('The URL of the repository (`https://`, `oci://`, `s3://`, ...), or `stable`.'),
  git: z
    .object({
      url: z.string().max(2048).describe('The repository: `https://`, `http://`, `ssh://` or `USER@HOST:PATH`.'),
      ref: z
        .string()
        .max(256)
        .optional()
        .describe("A branch, a tag, a whole commit hash or a range over tags. Default: the repository's HEAD."),
    })
    .optional()
    .describe('A Git repository, in place of `repo` and `version`. `chart` is the folder, by default the top one.'),
  chartContent: z
    .string()
    .optional()
    .describe('A chart archive (.tgz) in base64. It takes the place of `chart`, `repo` and `version`.'),
  version: z
    .string()
    .max(256)
    .optional()
    .describe(
      'The chart version, a range or a template, in quotes. Default: the newest. A range stays pinned until the ' +
        'source changes, a check finds a newer version, or the `helm.kubedex.com/run` annotation asks for the latest.',
    ),
};

export const access = {
  authSecret: secret
    .optional()
    .describe(
      'A Secret with `username` and `password`, or `tls.crt` and `tls.key`. For S3, `AWS_ACCESS_KEY_ID` and ' +
        '`AWS_SECRET_ACCESS_KEY`. For Git, also `token`, `bearerToken`, or `identity` and `known_hosts`.',
    ),
  authPassCredentials: z
    .boolean()
    .optional()
    .describe(
      "Also send the credentials to other hosts that the index or a Git chart's dependencies name. Default: false.",
    ),
  dockerRegistrySecret: secret.optional().describe('A Secret with `.dockerconfigjson`, for an OCI registry.'),
  repoCA: z.string().optional().describe('The certificates, in PEM, that the source must be signed by.'),
  repoCAConfigMap: configMap.optional().describe('A ConfigMap whose entries are more such certificates.'),
  insecureSkipTLSVerify: z.boolean().optional().describe('Accept any certificate from the source. Default: false.'),
  plainHTTP: z.boolean().optional().describe('Speak HTTP to an OCI registry. Default: false.'),
  verify: z
    .object({
      provider: z.enum(['cosign', 'pgp']).describe("`cosign` for a registry, or `pgp` for Helm's provenance files."),
      secretName: secretName.describe('A Secret whose entries hold the public keys. One valid signature is enough.'),
    })
    .optional()
    .describe('Use the chart only if it is signed with one of these keys.'),
  s3: z
    .object({
      endpoint: z
        .string()
        .max(2048)
        .regex(/^https?:\/\/[^@\s]+$/)
        .optional()
        .describe('The URL of an S3 service other than AWS.'),
      region: z
        .string()
        .max(64)
        .regex(/^[\w-]+$/)
        .optional()
        .describe("The bucket's region. Default: the SDK's, or else us-east-1."),
    })
    .optional()
    .describe('Where an `s3://` source is.'),
};
