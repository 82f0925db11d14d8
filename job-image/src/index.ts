/** The runner's front door. The Job's `main`, the plugin and the tests on a cluster all come in here. */
export { execute, type Execution, type Inspection } from './actions/execute.js';
export { render, type Rendering, type RenderOptions } from './actions/inspect/render.js';
export { diffRevision, listRevisions } from './actions/inspect/revisions.js';
export type { RecordQuery, RevisionDiff, RevisionSummary } from './actions/inspect/revisions.js';
export { fetchChartFiles, readCatalog } from './actions/inspect/source.js';
export { previewUninstall, type UninstallPreview } from './actions/inspect/uninstall-preview.js';
export type { World } from './actions/world.js';
export type { Presentation } from './plan/present.js';
export type { ChartFiles } from './chart/archive.js';
export type { Catalog, Listing } from './chart/catalog.js';
export { newerVersions, resolveVersion, type NewerVersions } from './chart/versions.js';

// For whoever stands in for a pod.
export type { Call, Endpoint } from './io/endpoint.js';
export { Scratch } from './io/scratch.js';
export { serialize } from './io/termination-message.js';

// Manifests as Helm reads them.
export { bodyOf, objectsIn } from './objects/manifest.js';
