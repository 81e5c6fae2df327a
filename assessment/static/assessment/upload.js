const form = document.getElementById("upload");

form?.elements.file.addEventListener("change", ({ target }) => {
  const limit = form.dataset.gigabytes;
  const isTooLarge = target.files[0]?.size > limit * 1e9;
  target.setCustomValidity(isTooLarge ? `A file may have at most ${limit} GB. Compress it.` : "");
});

form?.addEventListener("submit", () => {
  Object.assign(form.querySelector("button"), { disabled: true, textContent: "Uploading…" });
});

// The back button restores the page as it was left.
addEventListener("pageshow", () => {
  if (form) Object.assign(form.querySelector("button"), { disabled: false, textContent: "Upload" });
});
