/** Copies a video's sound, packet by packet. */

/** @import { Output } from "mediabunny" */
/** @import { Video } from "./read.js" */
import { EncodedAudioPacketSource, EncodedPacketSink } from "mediabunny";
import { nameOf } from "./codecs.js";

/**
 * Adds the tracks to the output. Returns a function that copies them up to a time, so that the sound
 * and the picture alternate in the file and neither waits in memory.
 * @param {Video["sounds"]} sounds
 * @param {Output} output
 * @param {string[]} warnings
 */
export async function addSounds(sounds, output, warnings) {
  /** @type {((time: number) => Promise<void>)[]} */
  const copiers = [];
  for (const track of sounds) {
    const [codec, decoderConfig] = [await track.getCodec(), await track.getDecoderConfig()];
    if (!codec || !decoderConfig) {
      warnings.push(
        `A sound track (${await track.getInternalCodecId()}) cannot be copied, so it was left out.`,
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
      for (; packet && packet.timestamp <= time; packet = await sink.getNextPacket(packet)) {
        await source.add(packet, { decoderConfig });
      }
    });
  }
  return async (/** @type {number} */ time) => {
    for (const copy of copiers) await copy(time);
  };
}
