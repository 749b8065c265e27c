/**
 * Filters from one texture to another with no trip through the host. Two small shaders move the pixels
 * into and out of the buffers of the wasm's stream. `frames.rs` filters what lies between.
 */

/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
import { classOf, watched } from "./options.js";

const FRAMES_IN_FLIGHT = 3;
const FORMATS = ["rgba8unorm", "bgra8unorm"];
/** @type {GPUErrorFilter[]} Lack of memory is innermost, since it brings other errors in its wake. */
const ERRORS = ["validation", "internal", "out-of-memory"];

const SHADERS = `
override PREMULTIPLIES = false;
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> original: array<u32>;
@group(0) @binding(2) var<storage> result: array<u32>;
@group(0) @binding(3) var<storage, read_write> hasAlpha: u32;

@compute @workgroup_size(16, 16) fn pack(@builtin(global_invocation_id) at: vec3u) {
  let size = textureDimensions(source);
  if any(at.xy >= size) { return; }
  let texel = textureLoad(source, at.xy, 0);
  if texel.a < 1 && hasAlpha == 0 { hasAlpha = 1; }
  let onBlack = vec4(texel.rgb * texel.a, 1);
  original[at.y * size.x + at.x] = pack4x8unorm(select(texel, onBlack, PREMULTIPLIES));
}

struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) width: u32 }

@vertex fn cover(@builtin(vertex_index) n: u32, @builtin(instance_index) width: u32) -> Corner {
  return Corner(vec4(vec2f(vec2(n & 1, n >> 1)) * 4 - 1, 0, 1), width);
}

@fragment fn unpack(corner: Corner) -> @location(0) vec4f {
  let texel = unpack4x8unorm(result[u32(corner.at.y) * corner.width + u32(corner.at.x)]);
  return select(texel, vec4(texel.rgb * texel.a, texel.a), PREMULTIPLIES);
}`;

/**
 * @template T, R
 * @typedef {object} TextureJob
 * @property {{ width: number, height: number }} size
 * @property {() => Promise<GPUTexture>} input
 * @property {(draw: (output: GPUTexture, premultiplies: boolean) => void) => T} output
 * @property {boolean} isOpaque Whether the input is laid on black.
 * @property {boolean} [mayGuess] Whether it may be filtered as opaque because the last frame was.
 * @property {(core: Core, isOpaque: boolean, watch: Function) => Promise<R>} work Does the job on the stream's buffers.
 * @property {api.Control} control
 */

/** Refuses a texture that the shaders cannot take. @param {GPUTexture} texture @param {string} role @param {keyof typeof GPUTextureUsage} usage */
export function checkTexture(texture, role, usage) {
  if (classOf(texture) !== "GPUTexture") {
    throw new Error(`The ${role} must be a GPUTexture, not ${classOf(texture)}.`);
  }
  if (!FORMATS.includes(texture.format)) {
    throw new Error(`The ${role} must be ${FORMATS.join(" or ")}, not ${texture.format}.`);
  }
  if (!(texture.usage & GPUTextureUsage[usage]))
    throw new Error(`The ${role} needs the usage ${usage}.`);
}

/** What one device keeps from frame to frame. */
export class Textures {
  #module;
  /** @type {Map<string, GPUComputePipeline | GPURenderPipeline>} */
  #pipelines = new Map();
  /** The ends of the frames in flight, oldest first. @type {Promise<unknown>[]} */
  #ends = [];
  #isLost = false;
  /** Where the GPU notes that a frame has transparency, and whether the last one that was seen had. */
  #hasAlpha;
  #hadAlpha = false;

  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
    this.#module = device.createShaderModule({ code: SHADERS });
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    this.#hasAlpha = device.createBuffer({ size: 4, usage: STORAGE | COPY_SRC | COPY_DST });
    device.lost.then(() => {
      this.#isLost = true;
    });
  }

  /**
   * Submits a frame. The output counts only once `checked` has resolved, and to `true`. After a refused
   * command it could hold anything, the original too, and after a wrong guess it lacks its transparency.
   * @template T, R
   * @param {Core} core
   * @param {TextureJob<T, R>} job
   */
  async submit(core, { size, input, output, isOpaque, mayGuess, work, control }) {
    const { device } = this;
    if (this.#ends.length >= FRAMES_IN_FLIGHT) await this.#ends.shift();
    /** @type {Promise<(GPUError | null)[]>} */
    let errors;
    /** @type {R} */
    let report;
    let made;
    let hasAlpha;
    // An opaque picture takes a fraction of the time, and most are.
    const guesses = mayGuess && !isOpaque && !this.#hadAlpha;
    for (const filter of ERRORS) device.pushErrorScope(filter);
    try {
      const [original, result] = core.frameBuffers(size.width, size.height);
      hasAlpha = this.#pack(await input(), original, isOpaque, Boolean(mayGuess));
      report = await watched(control, (watch) => work(core, isOpaque || Boolean(guesses), watch));
      made = output((texture, premultiplies) => this.#unpack(result, texture, premultiplies));
    } finally {
      errors = Promise.all(ERRORS.map(() => device.popErrorScope().catch((error) => error)));
    }
    this.#ends.push(device.queue.onSubmittedWorkDone().catch(() => {}));
    const checked = errors.then(async (all) => {
      const reason = this.#isLost ? "the device was lost." : all.find(Boolean)?.message;
      if (reason !== undefined) throw new Error(`The GPU failed: ${reason}`);
      return !(guesses && (await hasAlpha));
    });
    return { report, made, checked };
  }

  /** @template {GPUComputePipeline | GPURenderPipeline} P @param {string} key @param {() => P} make */
  #pipeline(key, make) {
    if (!this.#pipelines.has(key)) this.#pipelines.set(key, make());
    return /** @type {P} */ (this.#pipelines.get(key));
  }

  /** @param {GPUPipelineBase} pipeline @param {GPUBindGroupEntry[]} entries */
  #bind(pipeline, entries) {
    return this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  }

  /**
   * If it `looks`, this promises whether any pixel is transparent.
   * @param {GPUTexture} texture @param {GPUBuffer} buffer @param {boolean} onBlack @param {boolean} looks
   */
  #pack(texture, buffer, onBlack, looks) {
    const { device } = this;
    const compute = { module: this.#module, constants: { PREMULTIPLIES: Number(onBlack) } };
    const pipeline = this.#pipeline(`${onBlack}`, () =>
      device.createComputePipeline({ layout: "auto", compute }),
    );
    const encoder = device.createCommandEncoder();
    encoder.clearBuffer(this.#hasAlpha);
    const pass = encoder.beginComputePass();
    const entries = [
      { binding: 0, resource: texture.createView() },
      { binding: 1, resource: { buffer } },
      { binding: 3, resource: { buffer: this.#hasAlpha } },
    ];
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.#bind(pipeline, entries));
    pass.dispatchWorkgroups(Math.ceil(texture.width / 16), Math.ceil(texture.height / 16));
    pass.end();
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const answer = looks && !onBlack ? device.createBuffer({ size: 4, usage }) : undefined;
    if (answer) encoder.copyBufferToBuffer(this.#hasAlpha, 0, answer, 0, 4);
    device.queue.submit([encoder.finish()]);
    return answer && this.#read(answer);
  }

  /** With no answer, a frame counts as transparent. @param {GPUBuffer} answer */
  async #read(answer) {
    this.#hadAlpha = await answer.mapAsync(GPUMapMode.READ).then(
      () => new Uint32Array(answer.getMappedRange())[0] > 0,
      () => true,
    );
    answer.destroy();
    return this.#hadAlpha;
  }

  /** @param {GPUBuffer} buffer @param {GPUTexture} texture @param {boolean} premultiplies */
  #unpack(buffer, texture, premultiplies) {
    const [{ device }, { format }, module] = [this, texture, this.#module];
    const fragment = {
      module,
      targets: [{ format }],
      constants: { PREMULTIPLIES: Number(premultiplies) },
    };
    const pipeline = this.#pipeline(`${format} ${premultiplies}`, () =>
      device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment }),
    );
    const encoder = device.createCommandEncoder();
    const view = texture.createView({ mipLevelCount: 1 });
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.#bind(pipeline, [{ binding: 2, resource: { buffer } }]));
    // The width travels as the instance's number, which saves a buffer of uniforms.
    pass.draw(3, 1, 0, texture.width);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
}
