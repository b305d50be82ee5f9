// Where in time the page is, and what the reader has chosen to see.

const LONGEST_TICK = 0.1; // seconds: a stall must not skip steps

class Player {
  position = page.opensAt; // a step, with a fraction while robots glide to the next
  playing = false;
  held = 0; // seconds spent at this step
  speed = page.speed;
  layer = "belief";
  /** @type {number | null} */
  robot = null;
  /** @type {number | null} */
  item = null;
  /** @type {Failure | null} one that was jumped to */
  failure = null;
  /** @type {Episode | null} the one whose transcript is open */
  speaker = null;
  /** @type {number | null} one that was jumped to */
  call = null;
  choices = 0; // counts them, so that a map knows when to find its robot again

  /** @param {Episode[]} episodes */
  constructor(episodes) {
    this.episodes = episodes;
    this.speakers = episodes.filter((episode) => episode.data.calls.length);
    this.failures = episodes.flatMap(({ data }) => data.failures).sort((a, b) => a.step - b.step);
  }

  get step() {
    return Math.floor(this.position);
  }

  get scene() {
    return new Scene(this.speaker ?? this.episodes[0], this);
  }

  /** @param {number} seconds */
  tick(seconds) {
    const step = this.step;
    this.held += seconds = Math.min(LONGEST_TICK, seconds);
    if (!this.playing || this.held < (page.holds[step] ?? 0)) return;
    const stops = Object.keys(page.holds)
      .map(Number)
      .filter((stop) => stop > step);
    this.position = Math.min(page.last, this.position + seconds * this.speed, ...stops);
    if (this.step !== step) this.held = 0;
    this.playing = this.step < page.last;
  }

  /** @param {number} step */
  seek(step) {
    this.position = clamp(step, page.first, page.last);
    this.playing = false;
    const failure = this.failure;
    if (failure && (this.step > failure.step || this.step < (failure.declared ?? failure.step))) {
      this.item = this.failure = null;
    }
  }

  togglePlay() {
    const playing = !this.playing;
    this.seek(playing && this.step === page.last ? page.first : this.step);
    if (playing && this.failure) this.item = this.failure = null;
    this.playing = playing;
    this.held = Infinity; // whoever presses Play has read this step
  }

  /** @param {number} by */
  changeSpeed(by) {
    this.speed = page.speeds[page.speeds.indexOf(this.speed) + by] ?? this.speed;
  }

  /** @param {number | null} robot null follows one order after another */
  choose(robot) {
    this.robot = robot;
    this.item = this.failure = null;
    this.choices++;
  }

  /** @param {number} by */
  nextRobot(by) {
    const { robot, data } = this.scene;
    this.choose((robot + by + data.strong.length) % data.strong.length);
  }

  /** @param {number} by */
  nextItem(by) {
    const { item, data } = this.scene;
    this.item = (item + by + data.items.length) % data.items.length;
  }

  /** @param {number} by 1 for the next, and -1 for the one before */
  failureAhead(by) {
    if (this.failure) return this.failures[this.failures.indexOf(this.failure) + by];
    if (by > 0) return this.failures.find(({ step }) => step > this.step);
    return this.failures.findLast(({ step }) => step < this.step);
  }

  /** @param {Failure | undefined} failure */
  goToFailure(failure) {
    if (!failure) return;
    this.seek(failure.step);
    this.choose(failure.robot);
    [this.item, this.failure] = [failure.item, failure];
  }

  /** The failed plan that is being explained, if the page has the step at which it was made. */
  get explained() {
    const shown = this.episodes.map((episode) => new Scene(episode, this).explained);
    const plans = shown.flatMap((failure) =>
      failure && failure.declared !== null ? [failure] : [],
    );
    return (
      plans.find((failure) => failure === this.failure) ??
      plans.sort((a, b) => a.step - b.step).at(-1)
    );
  }

  /** Between that failure and the step at which its plan was made. */
  toggleCause() {
    const failure = this.explained;
    if (!failure) return;
    if (failure !== this.failure) this.goToFailure(failure);
    this.seek(this.step === failure.declared ? failure.step : (failure.declared ?? failure.step));
    this.choices++;
  }

  /** Of two episodes that both have calls, each comes in turn. */
  toggleTranscript() {
    this.speaker =
      this.speakers[this.speaker ? this.speakers.indexOf(this.speaker) + 1 : 0] ?? null;
    this.call = null;
  }

  shownCall() {
    const { data, step, eyes } = this.scene;
    return this.call !== null && data.calls[this.call]?.step === step ? this.call : eyes.call;
  }

  /** @param {number} by */
  nextCall(by) {
    if (!this.speaker) this.toggleTranscript();
    const shown = this.shownCall();
    this.goToCall(shown === null ? countUpTo(this.scene.data.calls, this.step) : shown + by);
  }

  /** @param {number} index */
  goToCall(index) {
    const call = this.speaker?.data.calls[index];
    if (!call) return;
    this.seek(call.step);
    this.choose(call.robot);
    this.call = index;
  }

  /** What follows the # in a link to all this. */
  get link() {
    const parts = {
      step: this.step,
      robot: this.robot,
      item: this.item,
      layer: this.layer === "belief" ? null : this.layer,
      failure: this.failure && this.failures.indexOf(this.failure),
      transcript: this.speaker && this.speakers.indexOf(this.speaker),
      call: this.speaker && this.shownCall(),
    };
    const given = Object.entries(parts).filter(([, value]) => value !== null);
    return given.map(([name, value]) => `${name}=${value}`).join("&");
  }

  /** A part of a link that names nothing in this page is ignored. @param {string} link */
  follow(link) {
    const parts = new URLSearchParams(link);
    /** @param {string} name @param {number} limit */
    const whole = (name, limit = Infinity) => {
      const text = parts.get(name) ?? "";
      return /^\d+$/.test(text) && Number(text) < limit ? Number(text) : null;
    };
    const { strong, items, layers } = this.episodes[0].data;
    this.choose(whole("robot", strong.length));
    this.goToFailure(this.failures[whole("failure") ?? NONE]);
    this.seek(whole("step") ?? this.step);
    this.item = whole("item", items.length) ?? this.item;
    this.layer = layers.find(({ name }) => name === parts.get("layer"))?.name ?? "belief";
    this.speaker = this.speakers[whole("transcript") ?? NONE] ?? null;
    this.call = whole("call");
  }
}
