// A model's calls: each whole prompt and reply, and the probabilities that it stated.

const CALLS_LISTED = 200;

class Transcript {
  element = byId("transcript", HTMLDivElement);
  list = new Panel("calls");
  prompt = new Panel("prompt");
  reply = new Panel("reply");

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    const back = button("‹ Call", "Previous call", () => player.nextCall(-1));
    const on = button("Call ›", "Next call", () => player.nextCall(1));
    this.list.element.append(make("div", "group", back, on));
    this.element.append(this.list.element, this.prompt.element, this.reply.element);
  }

  /** @param {number} pages */
  scroll(pages) {
    for (const { body } of [this.prompt, this.reply])
      body.scrollBy(0, 0.8 * pages * body.clientHeight);
  }

  /** @param {EpisodeData} data */
  draw({ team, calls }) {
    const shown = this.player.shownCall();
    if (!this.list.memo.changed(calls, shown)) return;
    const first = Math.max(0, (shown ?? 0) - CALLS_LISTED / 2);
    const rows = calls.slice(first, first + CALLS_LISTED).map((call, at) => {
      const row = make(
        "button",
        "row",
        make("small", "when", `${call.step}`),
        make("span", "line", call.label),
        call.problem !== "" && verdict(false, 11),
      );
      row.setAttribute("aria-current", `${first + at === shown}`);
      row.addEventListener("click", () => this.player.goToCall(first + at));
      return row;
    });
    this.list.show(
      "Calls",
      shown === null ? team : `${team}, ${shown + 1} of ${calls.length}`,
      ...rows,
    );
    if (shown === null) {
      this.prompt.show("Prompt", "", make("p", "dim", page.noCall));
      this.reply.show("Reply", "");
      return;
    }
    const call = calls[shown];
    const { body } = this.list;
    body.scrollTop = rows[shown - first].offsetTop - rows[0].offsetTop - body.clientHeight / 2;
    this.prompt.show(
      "Prompt",
      [call.about, call.prompt_note].filter(Boolean).join(" · "),
      make("pre", "", call.prompt),
    );
    this.reply.show("Reply", call.reply_size, ...replyOf(call), statementsOf(call));
    this.prompt.body.scrollTop = this.reply.body.scrollTop = 0;
  }
}

/** @param {CallText} call */
function statementsOf({ statements }) {
  const head = make(
    "tr",
    "",
    ...["Statements", "stated", "posterior", "true"].map((name) => make("th", "", name)),
  );
  const rows = statements.map((said) =>
    make(
      "tr",
      "",
      make("th", "", said.claim),
      make("td", "belief", said.stated),
      make("td", "posterior", said.posterior),
      make("td", "truth", said.true),
    ),
  );
  return rows.length > 0 && make("table", "", head, ...rows);
}
