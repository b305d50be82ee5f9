// The panels of words: the robot, the council, the events, a failure's cause, and a model's call.

const EVENTS_SHOWN = 30;
const ROOMY_COUNCIL = 4; // members that leave room for their names, and for scores that changed
const SHORT_LABEL = 15; // characters of a plan's name, beside more members than that

class Panel {
  title = make("h3");
  note = make("small", "line");
  body = make("div", "body");
  memo = new Memo();

  /** @param {string} name */
  constructor(name) {
    this.element = make(
      "section",
      `panel ${name}`,
      make("div", "spread", this.title, this.note),
      this.body,
    );
  }

  /** @param {string} title @param {string} note @param {Child[]} children */
  show(title, note, ...children) {
    this.title.textContent = title;
    this.note.textContent = this.note.title = note;
    fill(this.body, children);
  }
}

/** @param {number} share @param {Colour} colour */
function gauge(share, colour) {
  const filled = make("div");
  filled.style.width = `${100 * clamp(share, 0, 1)}%`;
  return tinted(make("div", "gauge", filled), colour);
}

/** @param {Panel} panel @param {Scene} scene */
function showMind(panel, { robot, row, eyes }) {
  if (!panel.memo.changed(robot, row)) return;
  const claims = eyes.claims.map(({ words, share, figure, holds }) =>
    make(
      "div",
      "row",
      verdict(holds, 11),
      make("span", "grows", words),
      gauge(share, page.colours.belief),
      make("span", "figure belief", figure),
    ),
  );
  panel.show(
    `Robot ${robot}`,
    eyes.state,
    make("b", "", eyes.task),
    make("p", "label", eyes.plan),
    ...claims,
    make("p", "dim apart", eyes.certainty),
    make(
      "div",
      "row dim",
      eyes.history,
      ...eyes.endings.map((good) => verdict(good, 11)),
      make("span", "ledger", eyes.miscalibrated),
    ),
    eyes.rules.length > 0 && make("p", "label", "Learned rules"),
    ...eyes.rules.map((rule) => make("p", "", rule)),
  );
}

/** @param {Panel} panel @param {VoteTable | null} vote */
function showCouncil(panel, vote) {
  if (!panel.memo.changed(vote)) return;
  if (!vote) return panel.show("Council", "", make("p", "dim", page.noVote));
  const roomy = vote.voters.length <= ROOMY_COUNCIL;
  const names = vote.voters.map(({ name, short, heard }) =>
    make("th", heard ? "heard" : "", roomy ? name : short),
  );
  const fitting = vote.rows[0].labels
    .slice(0, -1)
    .findIndex((_, at) => vote.rows.every(({ labels }) => labels[at].length <= SHORT_LABEL));
  const wording = roomy ? 0 : Math.max(0, fitting);
  const rows = vote.rows.map(({ labels, won, scores, spread }) => {
    const cells = scores.map(({ share, wordings }) => {
      const cell = make("td", "", wordings.at(roomy ? 0 : -2) ?? wordings[0]);
      cell.title = wordings[0];
      cell.style.background = css(mix(page.colours.raised, page.colours.belief, 0.55 * share));
      return cell;
    });
    const label = make("th", "", won && verdict(true, 10), ` ${labels[wording]}`);
    label.title = labels[0];
    return make("tr", won ? "won" : "", label, ...cells, make("td", "", spread));
  });
  panel.show(
    "Council",
    vote.note,
    vote.correction !== "" && make("small", "ledger", vote.correction),
    make("small", "", vote.unit),
    make(
      "table",
      "",
      make("tr", "", make("th", "", "plan"), ...names, make("th", "", "spread")),
      ...rows,
    ),
    make("small", "", vote.witnesses[0] ?? ""),
  );
}

/** Only the robot's own, if the reader chose it. @param {Panel} panel @param {Scene} scene */
function showEvents(panel, { data, step, robot, chosen }) {
  const count = countUpTo(data.events, step);
  if (!panel.memo.changed(count, chosen, robot)) return;
  const rows = [];
  for (let at = count - 1; at >= 0 && rows.length < EVENTS_SHOWN; at--) {
    const event = data.events[at];
    if ((chosen || event.private) && !event.robots.includes(robot)) continue;
    const mark = icon(event.icon, event.colour, event.icon === "disc" ? 5 : 11);
    rows.push(
      make(
        "div",
        "event",
        make("small", "when", `${event.step}`),
        mark,
        make("span", "", event.text),
      ),
    );
  }
  panel.show(
    "Events",
    chosen ? `of robot ${robot}` : "",
    ...rows,
    !rows.length && make("p", "dim", "Nothing yet."),
  );
}

/** @param {Panel} panel @param {Diagnosis} found */
function showCause(panel, found) {
  if (!panel.memo.changed(found)) return;
  if (!found.blame) return panel.show(found.title, found.note, make("p", "dim", found.meaning));
  const tag = make("span", found.miscalibrated ? "tag ledger" : "tag dim", found.judgement);
  tag.title = found.grounds;
  const groups = found.figures.flatMap(({ title, bars }) => [
    make("p", "label", title),
    make(
      "div",
      "bars",
      ...bars.flatMap(({ name, share, figure, colour }) => [
        tinted(make("span", "", name), colour),
        gauge(share, colour),
        tinted(make("span", "figure", figure), colour),
      ]),
    ),
  ]);
  panel.show(
    found.title,
    found.note,
    make(
      "div",
      "row",
      verdict(false),
      make("b", "bad grows", found.blame),
      found.judgement !== "" && tag,
    ),
    make("p", "", found.meaning),
    ...groups,
    found.miscalibrated === true && make("small", "", found.grounds),
  );
}

/** @param {Panel} panel @param {CallText | undefined} call */
function showLastCall(panel, call) {
  if (!panel.memo.changed(call)) return;
  if (!call) return panel.show("Model", "", make("p", "dim", page.noCall));
  panel.show(
    "Model",
    call.about,
    ...replyOf(call),
    make("small", "", "The transcript has the prompt."),
  );
}

/** @param {CallText} call */
function replyOf({ problem, reasoning, reply }) {
  return [
    problem !== "" && make("p", "bad", problem),
    reasoning !== "" && make("p", "label", "Reasoning"),
    reasoning !== "" && make("pre", "dim reasoning", reasoning),
    make("pre", "belief", reply),
  ];
}
