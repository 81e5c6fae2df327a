addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// A time that matters, also in the reader's zone, with what is left of it.
function showOwnTimes() {
  for (const time of document.querySelectorAll("time[data-own-zone]")) {
    const moment = new Date(time.dateTime);
    const minutes = Math.floor((moment - Date.now()) / 60000);
    const parts = [[Math.floor(minutes / 1440), "d"], [Math.floor(minutes / 60) % 24, "h"], [minutes % 60, "min"]];
    const left = parts.slice(minutes >= 1440 ? 0 : 1).slice(0, 2).map((part) => part.join(" ")).join(" ");
    const own = moment.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
    time.dataset.stated ??= time.textContent;
    time.textContent = `${time.dataset.stated} (for you, ${own}${minutes >= 0 ? `: ${left} left` : ""})`;
  }
}
showOwnTimes();
setInterval(showOwnTimes, 30000);

// The clipboard is there only under HTTPS and on localhost.
for (const block of navigator.clipboard ? document.querySelectorAll("pre.copy") : []) {
  const command = block.textContent;
  const button = Object.assign(document.createElement("button"), { className: "link", textContent: "Copy" });
  button.onclick = () => navigator.clipboard.writeText(command).then(() => (button.textContent = "Copied"));
  block.append(button);
}

// Going back keeps what was typed, where following the link would not.
document.querySelector("a[data-back]")?.addEventListener("click", (event) => {
  event.preventDefault();
  history.back();
});

// A choice loads a new page. The keyboard goes on from the same group of choices.
addEventListener("click", ({ target }) => {
  const group = target.closest(".choices a[href^='?']")?.closest("[role=group]");
  if (group) sessionStorage.choosing = group.ariaLabel;
});
for (const group of document.querySelectorAll(".choices [role=group]")) {
  if (group.ariaLabel === sessionStorage.choosing) group.querySelector("summary, [aria-current]").focus({ preventScroll: true });
}
delete sessionStorage.choosing;

// For a page whose layout depends on what was still coming.
addEventListener("htmx:afterSettle", () => document.querySelector("[data-reloads] #coming[hidden]") && location.reload());

for (const slider of document.querySelectorAll("input[type=range]")) {
  slider.oninput = () => (slider.form.querySelector("output").value = slider.value);
  slider.onchange = () => slider.form.requestSubmit();
}

document.querySelector("[data-enter-sends]")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
