// Plays the game's cues. A browser allows sound only after a gesture, so music waits for one.

const MAX_EFFECTS = 32;

export class Speaker {
  #readFile;
  #context;
  #buses;
  #volumes = { music: 1, effects: 1 };
  #buffers = new Map();
  #effects = new Set();
  /** The latest cue for music, and the nodes that play it. */
  #music = {};

  constructor(readFile) {
    this.#readFile = readFile;
    for (const type of ["keydown", "pointerdown", "pointerup"]) addEventListener(type, () => this.#wake());
    document.addEventListener("visibilitychange", () => this.#setRunning(!document.hidden));
  }

  play({ Effect, Music, Volumes }) {
    if (Effect && this.#context?.state === "running") this.#playEffect(Effect);
    if (Music) this.#changeMusic(Music);
    if (Volumes) this.#setVolumes(Volumes);
  }

  close() {
    this.#readFile = null;
    this.#setRunning(false);
  }

  #setRunning(isRunning) {
    (isRunning && this.#readFile ? this.#context?.resume() : this.#context?.suspend())?.catch(console.warn);
  }

  #wake() {
    if (!this.#context && globalThis.AudioContext) {
      this.#context = new AudioContext();
      this.#buses = { music: this.#gain(1, this.#context.destination), effects: this.#gain(1, this.#context.destination) };
      this.#setVolumes(this.#volumes);
      if (this.#music.cue) this.#changeMusic(this.#music.cue);
    }
    this.#setRunning(true);
  }

  #setVolumes(volumes) {
    this.#volumes = volumes;
    for (const [name, bus] of Object.entries(this.#buses ?? {})) bus.gain.value = volumes[name];
  }

  #gain(gain, destination, input = 0) {
    const node = new GainNode(this.#context, { gain });
    node.connect(destination, 0, input);
    return node;
  }

  /** A file that the browser cannot decode is silent. */
  async #decode(path) {
    const bytes = this.#readFile?.(path);
    return bytes && this.#context.decodeAudioData(bytes.buffer).catch((error) => console.warn(path, error));
  }

  async #playEffect({ file, gains, speed }) {
    if (!this.#buffers.has(file)) this.#buffers.set(file, this.#decode(file));
    const buffer = await this.#buffers.get(file);
    if (!buffer) return;
    const source = new AudioBufferSourceNode(this.#context, { buffer, playbackRate: speed });
    const merger = new ChannelMergerNode(this.#context, { numberOfInputs: 2 });
    const splitter = source.connect(new ChannelSplitterNode(this.#context, { numberOfOutputs: 2 }));
    gains.forEach((gain, side) => splitter.connect(this.#gain(gain, merger, side), Math.min(side, buffer.numberOfChannels - 1)));
    merger.connect(this.#buses.effects);
    if (this.#effects.size >= MAX_EFFECTS) {
      const [oldest] = this.#effects;
      oldest.stop();
      this.#effects.delete(oldest);
    }
    this.#effects.add(source);
    source.onended = () => (this.#effects.delete(source), merger.disconnect());
    source.start();
  }

  async #changeMusic(cue) {
    const [old, music] = [this.#music, { cue }];
    this.#music = music;
    if (old.source) old.source.stop(this.#fade(old.fader, 0, cue.seconds));
    // Decoded music is large, so it is not kept.
    const buffer = cue.file && this.#context && (await this.#decode(cue.file));
    if (!buffer || this.#music !== music) return;
    music.fader = this.#gain(0, this.#buses.music);
    music.source = new AudioBufferSourceNode(this.#context, { buffer, loop: true });
    music.source.connect(music.fader);
    music.source.start();
    this.#fade(music.fader, 1, cue.seconds);
  }

  /** Gives the time at which the fade ends. */
  #fade({ gain }, level, seconds) {
    const [now, from] = [this.#context.currentTime, gain.value];
    gain.cancelScheduledValues(now).setValueAtTime(from, now).linearRampToValueAtTime(level, now + seconds);
    return now + seconds;
  }
}
