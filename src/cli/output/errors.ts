import { ApiError } from '../../kube/transport.js';

/** Formats any error as one line. */
export function errorLine(error: unknown): string {
  // Node tries each address of a host, and throws an AggregateError with an empty message.
  if (error instanceof AggregateError) return errorLine(error.errors[0]);
  const text = (error instanceof Error ? error.message : String(error)).trim().replace(/\s*\n\s*/g, ' ');
  if (error instanceof ApiError && error.code === 401) return 'the cluster refused your credentials (Unauthorized)';
  if (error instanceof ApiError && text === '404 page not found') return 'the cluster has no HelmChart CRD';
  const { syscall = '' } = error as NodeJS.ErrnoException;
  return ['connect', 'getaddrinfo'].includes(syscall) ? `cannot reach the cluster: ${text}` : text;
}
