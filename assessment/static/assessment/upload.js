// Sends the file in pieces. After any break, it asks the server where to go on.
const PIECE_BYTES = 8 << 20;
const form = document.getElementById("upload");

class Refusal extends Error {}

async function ask(url, method, body, headers = {}) {
  const token = form.elements.csrfmiddlewaretoken.value;
  const response = await fetch(url, { method, body, headers: { "X-CSRFToken": token, ...headers } });
  if (response.ok) return response.json();
  if (response.status >= 500 || [408, 409, 429].includes(response.status)) throw new Error();
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Refusal(Object.values(answer).join(" "));
}

async function send(file, show) {
  const announcement = new URLSearchParams({
    file_name: file.name,
    size: file.size,
    fingerprint: `modified ${file.lastModified}`,
    method: form.elements.method.value,
  });
  let upload;
  for (let pause = 1; ; pause = Math.min(2 * pause, 30)) {
    try {
      upload = await (upload ? ask(upload.url, "GET") : ask(form.dataset.url, "POST", announcement));
      while (upload.offset < file.size) {
        show(`${Math.floor((100 * upload.offset) / file.size)}% sent`, upload.offset / file.size);
        const piece = await file.slice(upload.offset, upload.offset + PIECE_BYTES).arrayBuffer();
        upload = await ask(upload.url, "PATCH", piece, { "Upload-Offset": upload.offset });
        pause = 1;
      }
      show("Making the receipt…", 1);
      return await ask(`${upload.url}finish/`, "POST");
    } catch (error) {
      if (error instanceof Refusal) throw error;
      if (error instanceof DOMException) throw new Refusal("The file has changed. Choose it again.");
      show("The connection broke. Trying again…");
      await new Promise((resume) => setTimeout(resume, 1000 * pause));
    }
  }
}

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [button, bar, status] = ["button", "progress", "[role=status]"].map((s) => form.querySelector(s));
  const show = (text, done = bar.value) => {
    status.textContent = text;
    bar.value = done;
  };
  const [file] = form.elements.file.files;
  [button.disabled, bar.hidden, status.className] = [true, false, "quiet"];
  try {
    if (!file.size) throw new Refusal("The file is empty.");
    location.assign((await send(file, show)).page);
  } catch (error) {
    show(error.message, 0);
    status.className = "notice error";
  }
  [button.disabled, bar.hidden] = [false, true];
});
