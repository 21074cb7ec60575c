// All text reaches the page as text nodes, so nothing in it can be markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const paragraph = (text, className = "") => element("p", { className }, text);
export const note = (text = "") => element("p", { className: "note", role: "status" }, text);
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

export function show(title, ...parts) {
  const heading = element("h2", { tabIndex: -1 }, title);
  document.querySelector("main").replaceChildren(heading, ...parts);
  heading.focus();
  scrollTo(0, 0);
}

/** Show a screen with a button for each choice, and resolve to the one that is taken. */
export function ask(title, parts, ...choices) {
  return new Promise((resolve) => {
    const buttons = choices.map((choice, index) =>
      element("button", { className: index ? "plain" : "", onclick: () => resolve(choice) }, choice));
    show(title, ...parts, element("div", { className: "row" }, ...buttons));
  });
}

export function showFailure(error) {
  // Outside `main`, so that a game that is still running cannot draw over it.
  const message = element("section", { role: "alert" },
    element("h2", {}, "The test cannot go on"), paragraph(error.message));
  document.querySelector("main").hidden = true;
  if (!document.querySelector("section")) document.body.append(message);
}
