/** The fields that change the objects after the chart has rendered them. They have Flux's shape. */
import * as z from 'zod';

const MAX_ENTRIES = 64;
const text = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description);

const patch = z.object({
  patch: z.string().describe('A strategic merge patch or a JSON Patch, as YAML text.'),
  target: z
    .object({
      group: text('The API group, as a regular expression.'),
      version: text('The API version, as a regular expression.'),
      kind: text('The kind, as a regular expression.'),
      name: text('The name, as a regular expression.'),
      namespace: text("The namespace, as a regular expression. An object that names none has the release's."),
      labelSelector: text('A selector over its labels.'),
      annotationSelector: text('A selector over its annotations.'),
    })
    .optional()
    .describe('The objects to patch. A JSON Patch needs it. Default: the object that the patch names.'),
});

const image = z.object({
  name: z.string().describe('The image as the chart has it, without a tag.'),
  newName: text('The name that replaces it.'),
  newTag: text('The tag that replaces its own.'),
  digest: text('The digest that replaces its tag.'),
});

export const patchFields = {
  postRenderers: z
    .array(
      z.object({
        kustomize: z
          .object({
            patches: z.array(patch).max(MAX_ENTRIES).optional().describe('Patches, in order.'),
            images: z.array(image).max(MAX_ENTRIES).optional().describe('Images to replace, after the patches.'),
          })
          .optional()
          .describe('What Kustomize does to the objects.'),
      }),
    )
    .max(MAX_ENTRIES)
    .optional()
    .describe('Changes to the rendered objects, in order. One that matches no object fails the Job.'),
  commonMetadata: z
    .object({
      labels: z.record(z.string(), z.string()).optional().describe('Labels.'),
      annotations: z.record(z.string(), z.string()).optional().describe('Annotations.'),
    })
    .optional()
    .describe("Set on each object after `postRenderers`, but not on a workload's pod template."),
};
