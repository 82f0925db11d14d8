/** Reads the controller's memory from a status of any format. Tests never write it. */
import { latestIn, readRecord } from '../../src/api/status/record.js';

export const recordOf = (status) => readRecord({ status });

/** The attempt of the newest Job. */
export const attemptOf = (status) => latestIn(recordOf(status));
