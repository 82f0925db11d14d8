/** What the admin can have people told, and where. */
import * as z from 'zod';
import { dnsLabel } from './schema.js';
import { isLabelSelector } from './syntax/selector.js';

export const INCIDENTS = ['failed', 'awaitingApproval', 'unhealthy', 'drifted'] as const;
export const EVENTS = [...INCIDENTS, 'recovered', 'deployed', 'uninstalled', 'dataDeleted', 'dataLeft'] as const;
export type IncidentKind = (typeof INCIDENTS)[number];

export const receiverSchema = z.strictObject({
  name: dnsLabel.min(1),
  format: z.enum(['slack', 'alertmanager', 'json']),
  /** In the namespace of the Lease. It has the entry `url`, and for `json` also `signingKey`. */
  secretName: z.string().regex(/^[a-z0-9.-]+$/),
  events: z.array(z.enum(EVENTS)).optional(),
  selector: z.string().refine(isLabelSelector, 'must be a label selector, such as team=a').optional(),
  namespaces: z.array(dnsLabel.min(1)).optional(),
  /** What the messages call this cluster. */
  cluster: z.string().max(63).optional(),
});

export type Receiver = z.infer<typeof receiverSchema>;

/** One thing that has happened to a HelmChart. */
export interface Notice {
  /** The same each time that it is sent. */
  id: string;
  at: string;
  /** A receiver is told of the first of these that it has asked for. */
  events: (typeof EVENTS)[number][];
  /** The incidents that it ends. */
  ends: { kind: string; since: string }[];
  reason: string;
  message: string;
}
