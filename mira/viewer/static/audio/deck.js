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
    return this.#loop ? played % this.duration : Math.min(played, this.duration);
  }

  get loop() {
    return this.#loop;
  }

  /** Change the clip and keep the position. With null, playback waits for the next clip. */
  load(buffer) {
    if (buffer !== this.#buffer) this.#change(() => (this.#buffer = buffer));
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

  #change(edit) {
    this.#silence();
    edit();
    if (this.playing) this.#sound();
    this.#onChange();
  }

  #sound() {
    this.#context ??= new AudioContext();
    this.#context.resume();
    if (!this.#buffer) return;
    // A position past the end of a shorter clip would be silence.
    if (this.#offset >= this.duration) this.#offset = 0;
    const startedAt = this.#context.currentTime;
    const source = new AudioBufferSourceNode(this.#context, { buffer: this.#buffer, loop: this.#loop });
    const volume = new GainNode(this.#context);
    if (this.#offset > 0) volume.gain.setValueAtTime(0, startedAt).linearRampToValueAtTime(1, startedAt + FADE_S);
    source.connect(volume).connect(this.#context.destination);
    source.onended = () => this.#change(() => ([this.playing, this.#offset] = [false, 0]));
    source.start(startedAt, this.#offset);
    this.#voice = { source, volume, startedAt };
  }

  #silence() {
    if (!this.#voice) return;
    const { source, volume } = this.#voice;
    const now = this.#context.currentTime;
    this.#offset = this.position;
    this.#voice = null;
    source.onended = null;
    volume.gain.setValueAtTime(1, now).linearRampToValueAtTime(0, now + FADE_S);
    source.stop(now + FADE_S);
  }
}
