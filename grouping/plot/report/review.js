// A reviewer's decisions: kept in the browser, and saved as the table that --corrections reads.

const FIELDS = ["action", "unit", "x", "y", "other", "other_x", "other_y", "value"];
const identity = (decision) => JSON.stringify(FIELDS.map((name) => decision[name] ?? ""));

class Review {
  constructor(images, changed) {
    Object.assign(this, { images, changed, key: `vgroup ${location.pathname}` });
    this.load();
    window.onstorage = () => (this.load(), changed()); // from another tab
    for (const button of document.querySelectorAll(".save")) button.onclick = () => this.save();
  }

  load() {
    try {
      this.stored = JSON.parse(localStorage.getItem(this.key)) ?? {};
    } catch {
      this.stored = {};
    }
  }

  // What was added to the corrections that a result already has, and taken back from them.
  draftOf(image) {
    return this.stored[`${image.folder} ${image.fingerprint}`] ?? { added: [], undone: [] };
  }

  of(image) {
    const { added, undone } = this.draftOf(image);
    const applied = new Set(image.corrections.map(identity));
    return [
      ...image.corrections.filter((one) => !undone.includes(identity(one))).map((one) => ({ ...one, applied: true })),
      ...added.filter((one) => !applied.has(identity(one))),
    ];
  }

  isPending(image) {
    const decisions = this.of(image);
    return decisions.length !== image.corrections.length || decisions.some((one) => !one.applied);
  }

  markOf(image) {
    const rejected = this.of(image).some(({ action }) => action === "reject");
    return rejected ? "rejected" : this.isPending(image) ? "edited" : image.cells.review;
  }

  // A later kind or rejection takes the place of an earlier one.
  add(image, decision) {
    const replaces = ({ action, unit }) =>
      action === decision.action && ["kind", "reject", "remove"].includes(action) && unit == decision.unit;
    for (const earlier of this.of(image).filter(replaces)) this.undo(image, earlier);
    const { added, undone } = this.draftOf(image);
    this.store(image, { added: [...added, decision], undone: undone.filter((one) => one !== identity(decision)) });
  }

  undo(image, decision) {
    const { added, undone } = this.draftOf(image);
    const gone = identity(decision);
    this.store(image, { added: added.filter((one) => identity(one) !== gone), undone: [...undone, gone] });
  }

  store(image, draft) {
    this.stored[`${image.folder} ${image.fingerprint}`] = draft;
    try {
      localStorage.setItem(this.key, JSON.stringify(this.stored));
    } catch {
      window.onbeforeunload = () => true; // the browser keeps nothing, so it must ask
    }
    this.changed();
  }

  showCount() {
    const count = Object.keys(this.stored).length && this.images.filter((image) => this.isPending(image)).length;
    for (const button of document.querySelectorAll(".save")) {
      button.hidden = !count && !this.images.some((image) => image.corrections.length);
      const pending = ` (${count} ${count === 1 ? "image" : "images"} changed)`;
      button.textContent = `Save corrections.csv${count ? pending : ""}`;
    }
  }

  save() {
    // The closing slash keeps a spreadsheet from taking a folder for a number.
    const rows = this.images.flatMap((image) =>
      this.of(image).map((one) => [image.source, `${image.folder}/`, image.fingerprint, ...FIELDS.map((n) => one[n])]),
    );
    const text = [["source", "folder", "result", ...FIELDS], ...rows].map((row) => `${row.map(csvCell)}\r\n`);
    const href = URL.createObjectURL(new Blob(["\ufeff", ...text], { type: "text/csv" }));
    html("a", { href, download: "corrections.csv" }).click();
  }
}

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = value.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@])/g, "$1'"); // or it would run as a formula
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function described({ action, unit, other, value, applied }) {
  const words = {
    reject: `Rejected${value && `: ${value}`}`,
    kind: `Vessel ${unit}: ${value}`,
    remove: `Remove unit ${unit}`,
    part: `Part unit ${unit}`,
    join: `Join units ${unit} and ${other}`,
  }[action];
  return applied ? `${words} (applied)` : words;
}
