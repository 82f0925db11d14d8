import { run } from './command.js';
import { IMAGES, inCheckout } from './environment.js';

/** Builds a folder of the checkout on top of the job image, loads it into the node, and returns its name. */
export async function extendJobImage(name: string, folder: string, dockerfile = `${folder}/Dockerfile`) {
  const image = `localhost/${name}:1`;
  await run(inCheckout('test/cluster/image'), [
    image,
    inCheckout(folder),
    `--file=${inCheckout(dockerfile)}`,
    `--build-arg=JOB_IMAGE=${IMAGES.job}`,
  ]);
  return image;
}
