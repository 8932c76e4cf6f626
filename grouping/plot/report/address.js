// What is shown lives in the address, so that Back, reloading and links work.

class Address {
  constructor(show) {
    this.show = show;
    window.onpopstate = () => show(this.state);
  }

  get state() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  }

  // A step that Back undoes. An empty value takes its name out of the address.
  go(changes, how = "pushState") {
    const entries = Object.entries({ ...this.state, ...changes }).filter(([, value]) => value);
    history[how](null, "", `#${new URLSearchParams(entries)}`);
    this.show(this.state);
  }

  amend(changes) {
    this.go(changes, "replaceState");
  }
}
