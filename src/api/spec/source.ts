/** The fields that say which chart, and how to fetch it. */
import * as z from 'zod';
import { objectName, rules } from '../schema.js';

const reference = z.object({ name: objectName });

export const source = {
  chart: z
    .string()
    .max(2048)
    .meta(rules({ rule: "!self.trim().startsWith('-')", message: 'must not start with "-"' }))
    .optional()
    .describe('The chart: a name in `repo`, `stable/NAME`, an `oci://` reference or the URL of an archive.'),
  repo: z
    .string()
    .max(2048)
    .optional()
    .describe('The URL of the repository (`https://`, `oci://`, `s3://`, ...), or `stable`.'),
  chartContent: z
    .string()
    .optional()
    .describe('A chart archive (.tgz) in base64. It takes the place of `chart`, `repo` and `version`.'),
  version: z
    .string()
    .max(256)
    .optional()
    .describe(
      'The chart version or a range, in quotes. Without it, the newest. The version that a range first resolves to ' +
        'stays until `chart`, `repo`, `version` or the `helm.kubedex.com/run` annotation changes.',
    ),
};

export const access = {
  authSecret: reference
    .optional()
    .describe(
      'A Secret with `username` and `password`, or `tls.crt` and `tls.key`, or for S3 `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`.',
    ),
  authPassCredentials: z
    .boolean()
    .optional()
    .describe('Also send the credentials to other hosts that the index names. Default: false.'),
  dockerRegistrySecret: reference.optional().describe('A Secret with `.dockerconfigjson`, for an OCI registry.'),
  repoCA: z.string().optional().describe('The certificates, in PEM, that the source must be signed by.'),
  repoCAConfigMap: reference.optional().describe('A ConfigMap whose entries are more such certificates.'),
  insecureSkipTLSVerify: z.boolean().optional().describe('Accept any certificate from the source. Default: false.'),
  plainHTTP: z.boolean().optional().describe('Speak HTTP to an OCI registry. Default: false.'),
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
