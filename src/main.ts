#!/usr/bin/env node
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { readConfig, type Config } from './config.js';
import { leaseName } from './job/names.js';
import { connect } from './kube/cluster.js';
import { currentNamespace, loadKubeConfig } from './kube/kubeconfig.js';
import { leaseLock } from './kube/lease.js';
import { Transport } from './kube/transport.js';
import { Controller } from './reconcile/controller.js';
import { Election } from './runtime/election.js';
import { createLogger, logProcessWarnings } from './telemetry/log.js';
import { Metrics } from './telemetry/metrics.js';
import { serve } from './telemetry/server.js';

async function run(config: Config): Promise<void> {
  const log = createLogger(config.logLevel);
  logProcessWarnings(log);
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());

  const kubeConfig = loadKubeConfig();
  const metrics = new Metrics();
  const transport = new Transport(kubeConfig, ({ method, resource, code, seconds }) => {
    metrics.requests.inc({ method, resource, code });
    metrics.requestSeconds.observe({ method }, seconds);
  });
  const namespace = config.leaseNamespace || config.watchNamespace[0] || currentNamespace(kubeConfig);
  const lock = leaseLock(transport, { namespace, name: leaseName(config.leaseName, config.chartSelector) });
  // On the host's network, the hostname is the node's.
  const identity = `${config.podName || hostname()}_${randomUUID().slice(0, 8)}`;
  // Jobs carry on without a leader; whichever comes next reads their results.
  const election = new Election({
    lock,
    identity,
    log,
    lead: (term) =>
      new Controller({
        cluster: connect(transport, term),
        config: { ...config, leaseNamespace: namespace },
        log,
        metrics,
        signal: term.signal,
      }),
  });

  const probes = {
    isLive: () => !election.isStalled && !election.leader?.isStalled,
    isReady: () => election.isReady,
    metrics: () => metrics.render(election.leader?.snapshot()),
  };
  const server = await serve(config.listenPort, probes).catch((error: unknown) => {
    throw new Error(`LISTEN_PORT (--listen-port) cannot be used: ${String(error)}`);
  });
  log.info({ identity, namespaces: config.watchNamespace, address: server.address() }, 'starting');
  await election.run(stopping.signal);
  log.info('stopped');
}

try {
  const invocation = readConfig(process.argv.slice(2), process.env);
  if (invocation.kind === 'Print') console.log(invocation.text);
  else await run(invocation.config);
  process.exit(0);
} catch (error) {
  console.error(`helm-controller: ${(error as Error).message}`);
  process.exit(2);
}
