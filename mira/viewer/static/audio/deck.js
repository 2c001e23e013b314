// Playback. Decoded audio loops with no gap, and one clip can take over from another at the same instant.

const FADE_S = 0.008; // Long enough that a switch does not click.
const DECODING_RATE = 48_000;

/** Decoding needs no output device, and so no gesture from the user. */
export async function decode(blob) {
  try {
    return await new OfflineAudioContext(1, 1, DECODING_RATE).decodeAudioData(await blob.arrayBuffer());
  } catch {
    throw new Error("The browser cannot read this audio. Download it to hear it.");
  }
}

export class Deck {
  #onChange;
  #context = null;
  #buffer = null;
  #gain = 1;
  #voice = null;
  #offset = 0;
  #loop = false;
  playing = false;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get duration() {
    return this.#buffer?.duration ?? 0;
  }

  get position() {
    if (!this.#voice) return this.#offset;
    const played = this.#offset + this.#context.currentTime - this.#voice.startedAt;
    return this.#voice.source.loop ? played % this.duration : Math.min(played, this.duration);
  }

  get loop() {
    return this.#loop;
  }

  /** Change the clip and keep the position. With null, playback waits for the next clip. */
  load(buffer, gain = 1) {
    if (buffer !== this.#buffer || gain !== this.#gain) this.#change(() => ([this.#buffer, this.#gain] = [buffer, gain]));
  }

  /** Play one stretch and stop. With `wraps`, it runs on from the end of the clip into its start. */
  audition(from, to, { wraps = false } = {}) {
    const start = Math.max(0, from);
    const seconds = (wraps ? to : Math.min(to, this.duration)) - start;
    if (seconds > 0) this.#change(() => ([this.playing, this.#offset] = [true, start]), { seconds, wraps });
  }

  seek(seconds) {
    this.#change(() => (this.#offset = Math.max(0, seconds)));
  }

  toggle() {
    this.#change(() => {
      this.playing = !this.playing;
      if (this.playing && this.#buffer && this.#offset >= this.duration) this.#offset = 0;
    });
  }

  toggleLoop() {
    this.#change(() => (this.#loop = !this.#loop));
  }

  close() {
    this.playing = false;
    this.#context?.close();
  }

  #change(edit, excerpt) {
    this.#silence();
    edit();
    if (this.playing) this.#sound(excerpt);
    this.#onChange();
  }

  #sound(excerpt) {
    this.#context ??= new AudioContext();
    this.#context.resume();
    if (!this.#buffer) return;
    if (this.#loop) this.#offset %= this.duration;
    // Past the end of a shorter clip it pauses, so that the place in the longer one is kept.
    this.playing = this.#offset < this.duration;
    if (!this.playing) return;
    const startedAt = this.#context.currentTime;
    const source = new AudioBufferSourceNode(this.#context, { buffer: this.#buffer, loop: excerpt?.wraps ?? this.#loop });
    const volume = new GainNode(this.#context, { gain: this.#gain });
    if (this.#offset > 0) volume.gain.setValueAtTime(0, startedAt).linearRampToValueAtTime(this.#gain, startedAt + FADE_S);
    source.connect(volume).connect(this.#context.destination);
    source.onended = () => this.#change(() => ([this.playing, this.#offset] = [false, 0]));
    source.start(startedAt, this.#offset);
    if (excerpt) {
      const endsAt = startedAt + excerpt.seconds;
      volume.gain.setValueAtTime(this.#gain, endsAt).linearRampToValueAtTime(0, endsAt + FADE_S);
      source.stop(endsAt + FADE_S);
    }
    this.#voice = { source, volume, startedAt };
  }

  #silence() {
    if (!this.#voice) return;
    const { source, volume } = this.#voice;
    const now = this.#context.currentTime;
    this.#offset = this.position;
    this.#voice = null;
    source.onended = null;
    volume.gain.setValueAtTime(this.#gain, now).linearRampToValueAtTime(0, now + FADE_S);
    source.stop(now + FADE_S);
  }
}
