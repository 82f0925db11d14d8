/** Objects travel as plain JSON, so a field that these types call a Date is a string. */
export type {
  CoreV1Event,
  V1ConfigMap,
  V1Container,
  V1ContainerStatus,
  V1DaemonSet,
  V1Deployment,
  V1EnvVar,
  V1Lease,
  V1Job,
  V1ObjectMeta,
  V1Pod,
  V1PodSpec,
  V1Secret,
  V1StatefulSet,
  V1Volume,
} from '@kubernetes/client-node';
