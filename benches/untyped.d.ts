// Only scripts/bench installs the peers, so the type check does without their own declarations.
declare module "@tensorflow/tfjs-backend-webgpu";
declare module "@tensorflow/tfjs-core";
declare module "glur";
declare module "stackblur-canvas";

declare module "*.wgsl?raw" {
  const source: string;
  export default source;
}
