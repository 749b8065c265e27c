/** Copies the sound that a player plays, packet by packet. `src/video/sound.rs` has the same rules. */

/** @import { EncodedPacket, InputAudioTrack, Output } from "mediabunny" */
/** @import { Warnings } from "../gpublur.js" */
/** @import { Edit, Header } from "./header.js" */
import { EncodedAudioPacketSource, EncodedPacketSink, PCM_AUDIO_CODECS } from "mediabunny";
import { warning } from "../warnings.js";
import { bytesOf, joined } from "./chunks.js";
import { nameOf } from "./codecs.js";
import { WHOLE } from "./timeline.js";

/** @typedef {{ track: InputAudioTrack, edits: Edit[] }} Sound */

/** An edit that skips at most these seconds, or just so many samples, skips only an encoder's silent start. A decoder needs that. */
const [PRIMING_SECONDS, PRIMING_SAMPLES] = [0.05, [1024, 2048, 2112]];

/** @param {InputAudioTrack[]} tracks @param {Header} header @param {Warnings[]} warnings @returns {Promise<Sound[]>} */
export async function playedSounds(tracks, header, warnings) {
  const all = [];
  const listed = [...tracks];
  for (const own of header.tracks.filter(({ kind }) => kind === "sound")) {
    const track = own.isUnlisted ? undefined : listed.shift();
    all.push({ ...own, track, language: await track?.getLanguageCode() });
  }
  const enabled = all.filter((it) => !it.isDisabled).map((it) => it.language);
  return all.flatMap(({ track, isMuted, isDisabled, isAlternative, language, edits = WHOLE }) => {
    // A player's menu offers a translation, which a file marks as disabled too.
    const isTranslation =
      isAlternative && enabled.length && !["und", ...enabled].includes(language);
    const played = edits.filter(({ rate, length }) => rate > 0 && length > 0);
    if (track && played.length && !isMuted && (!isDisabled || isTranslation))
      return { track, edits: played };
    const state = track || isDisabled ? "is muted or switched off" : "cannot be read";
    warnings.push(warning("sound-lost", `A sound track ${state}, so it was left out.`));
    return [];
  });
}

/**
 * Adds the tracks to the output. Returns a function that copies them up to a time, so that the sound
 * and the picture alternate in the file and neither waits in memory.
 * @param {Sound[]} sounds
 * @param {Output} output
 * @param {Warnings[]} warnings
 */
export async function addSounds(sounds, output, warnings) {
  /** @type {((time: number) => Promise<void>)[]} */
  const copiers = [];
  const warn = (/** @type {string} */ sentence) => warnings.push(warning("sound-lost", sentence));
  for (const { track, edits } of sounds) {
    const [codec, config] = [await track.getCodec(), await track.getDecoderConfig()];
    if (!codec || !config) {
      warn(
        `A sound track is ${nameOf(`${await track.getInternalCodecId()}`)}, which a browser cannot copy, so it was left out. The command keeps it.`,
      );
      continue;
    }
    if (!output.format.getSupportedAudioCodecs().includes(codec)) {
      throw new Error(
        `The sound is ${nameOf(codec)}, which a ${output.format.fileExtension} file cannot hold. Remove the sound, or choose another format.`,
      );
    }
    const copied = edits.filter(({ rate }) => rate === 1);
    if (copied.length < edits.length)
      warn("The parts that play at another speed have no sound. The command keeps it.");
    const isPcm = PCM_AUDIO_CODECS.some((it) => it === codec);
    const packets = playedPackets(track, copied, config.sampleRate, isPcm);
    let next = await packets.next();
    if (next.done) continue;
    const [source, decoderConfig] = [new EncodedAudioPacketSource(codec), withoutTags(config)];
    const [languageCode, disposition] = [
      await track.getLanguageCode(),
      await track.getDisposition(),
    ];
    output.addAudioTrack(source, { languageCode, disposition });
    copiers.push(async (time) => {
      for (; !next.done && next.value.timestamp <= time; next = await packets.next()) {
        await source.add(next.value, { decoderConfig });
      }
    });
  }
  return async (/** @type {number} */ time) => {
    for (const copy of copiers) await copy(time);
  };
}

/**
 * The packets that play, at their times in the movie. PCM is cut to the sample.
 * @param {InputAudioTrack} track
 * @param {Edit[]} edits
 * @param {number} sampleRate
 * @param {boolean} isPcm
 * @returns {AsyncGenerator<EncodedPacket>}
 */
async function* playedPackets(track, edits, sampleRate, isPcm) {
  const sink = new EncodedPacketSink(track);
  for (const [number, { start, length, from }] of edits.entries()) {
    const [isFirst, isLast, to] = [number === 0, number === edits.length - 1, from + length];
    const isPrimed =
      isFirst &&
      !isPcm &&
      (from <= PRIMING_SECONDS || PRIMING_SAMPLES.includes(Math.round(from * sampleRate)));
    const first = (!isPrimed && (await sink.getPacket(from))) || undefined;
    for await (const packet of sink.packets(first)) {
      let { timestamp, duration, data } = packet;
      if (timestamp >= to) break;
      if (isPcm) {
        const samples = Math.round(duration * sampleRate);
        const [skipped, kept] = [from, to].map((it) =>
          Math.max(0, Math.min(Math.round((it - timestamp) * sampleRate), samples)),
        );
        if (skipped === kept) continue;
        if (kept - skipped < samples)
          data = data.subarray((skipped * data.length) / samples, (kept * data.length) / samples);
        [timestamp, duration] = [timestamp + skipped / sampleRate, (kept - skipped) / sampleRate];
      }
      // At a cut between two edits, a packet goes to the side that has more of it, so the sound keeps in step.
      const middle = timestamp + duration / 2;
      if ((!isFirst && middle < from) || (!isLast && middle >= to)) continue;
      yield packet.clone({
        data,
        timestamp: timestamp + start - from,
        duration: Math.min(duration, to - timestamp),
      });
    }
  }
}

/** Vorbis and FLAC keep tags, such as an artist or a place, among their decoder's headers. @param {AudioDecoderConfig} config */
function withoutTags(config) {
  const { codec, description = new ArrayBuffer(0) } = config;
  const headers = ArrayBuffer.isView(description)
    ? new Uint8Array(description.buffer, description.byteOffset, description.byteLength)
    : new Uint8Array(description);
  if (codec === "flac") {
    // The signature, and the first block, which is marked as the last.
    return {
      ...config,
      description: joined(headers.subarray(0, 4), [0x80], headers.subarray(5, 42)),
    };
  }
  if (codec !== "vorbis") return config;
  // The lengths of the first two of three headers come first, each as a sum of bytes.
  let at = 1;
  const [identity, comments] = [0, 0].map(() => {
    let length = 0;
    do length += headers[at];
    while (headers[at++] === 255);
    return length;
  });
  const empty = bytesOf("\x03vorbis\0\0\0\0\0\0\0\0\x01");
  const [first, last] = [
    headers.subarray(at, at + identity),
    headers.subarray(at + identity + comments),
  ];
  return { ...config, description: joined([2, identity, empty.length], first, empty, last) };
}
