// The sample volume: 800 noisy lattices of 50×50, stacked along a cable with three twisted strands.

import { seededRandom } from "./random.js";

const LATTICES = 800;
const SIDE = 50;
const STRANDS = 3;
const STRAND_RADIUS = 8;
const LATTICES_PER_TWIST = 400;

export function cable() {
  const random = seededRandom(800);
  const data = new Float32Array(LATTICES * SIDE * SIDE).map(() => 0.4 * random());
  for (let z = 0; z < LATTICES; z++) {
    for (let strand = 0; strand < STRANDS; strand++) {
      const angle = 2 * Math.PI * (strand / STRANDS + z / LATTICES_PER_TWIST);
      const centreX = Math.round(SIDE * (0.5 + 0.26 * Math.cos(angle)));
      const centreY = Math.round(SIDE * (0.5 + 0.26 * Math.sin(angle)));
      for (let dy = -STRAND_RADIUS; dy <= STRAND_RADIUS; dy++) {
        const reach = Math.floor(Math.sqrt(STRAND_RADIUS ** 2 + 4 - dy ** 2));
        const centre = (z * SIDE + centreY + dy) * SIDE + centreX;
        for (let dx = -reach; dx <= reach; dx++) data[centre + dx] += 0.6 - 0.15 * strand;
      }
    }
  }
  return { data, shape: [LATTICES, SIDE, SIDE] };
}
