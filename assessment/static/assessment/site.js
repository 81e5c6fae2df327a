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
