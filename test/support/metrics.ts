interface Sample {
  name: string;
  labels: Record<string, string>;
  value: number;
}

export const fromPod = (pod: { status: { podIP: string } }, path: string) =>
  fetch(`http://${pod.status.podIP}:8080${path}`);

export function samplesIn(text: string): Sample[] {
  return [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    name,
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="([^"]*)"/g)].map((match) => match.slice(1))),
    value: Number(value),
  }));
}

/** The sum of the controller's samples that have these labels, or undefined if there are none. */
export function total(text: string, name: string, labels: Record<string, string> = {}) {
  const matching = samplesIn(text).filter(
    (sample) =>
      sample.name === `helm_controller_${name}` &&
      Object.entries(labels).every(([key, value]) => sample.labels[key] === value),
  );
  return matching.length > 0 ? matching.reduce((sum, { value }) => sum + value, 0) : undefined;
}
