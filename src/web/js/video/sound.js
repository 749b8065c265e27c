/** Copies a video's sound, packet by packet. */

/** @import { Output } from "mediabunny" */
/** @import { Video } from "./read.js" */
import { EncodedAudioPacketSource, EncodedPacketSink } from "mediabunny";
import { warning } from "../warnings.js";
import { nameOf } from "./codecs.js";

/** Of what a trim hides, this many seconds are kept at each end. A decoder needs them to start. */
const RUN_UP = 0.15;

/**
 * Adds the tracks to the output. Returns a function that copies them up to a time, so that the sound
 * and the picture alternate in the file and neither waits in memory.
 * @param {Pick<Video, "sounds" | "endOf">} video
 * @param {Output} output
 * @param {import("../gpublur.js").Warnings[]} warnings
 */
export async function addSounds({ sounds, endOf }, output, warnings) {
  /** @type {((time: number) => Promise<void>)[]} */
  const copiers = [];
  for (const track of sounds) {
    const [codec, decoderConfig] = [await track.getCodec(), await track.getDecoderConfig()];
    if (!codec || !decoderConfig) {
      warnings.push(
        warning(
          "sound-lost",
          `A sound track (${await track.getInternalCodecId()}) cannot be copied, so it was left out.`,
        ),
      );
      continue;
    }
    if (!output.format.getSupportedAudioCodecs().includes(codec)) {
      throw new Error(
        `The sound is ${nameOf(codec)}, which a ${output.format.fileExtension} file cannot hold. Remove the sound, or choose another format.`,
      );
    }
    const source = new EncodedAudioPacketSource(codec);
    const [languageCode, disposition] = [
      await track.getLanguageCode(),
      await track.getDisposition(),
    ];
    output.addAudioTrack(source, { languageCode, disposition });
    const sink = new EncodedPacketSink(track);
    let packet = await sink.getFirstPacket();
    copiers.push(async (time) => {
      const end = Math.min(time, endOf(track) + RUN_UP);
      for (; packet && packet.timestamp <= end; packet = await sink.getNextPacket(packet)) {
        if (packet.timestamp + packet.duration > -RUN_UP)
          await source.add(packet, { decoderConfig });
      }
    });
  }
  return async (/** @type {number} */ time) => {
    for (const copy of copiers) await copy(time);
  };
}
