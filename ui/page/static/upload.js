// Sends dropped files to the API one at a time, and shows how far each has come.
const input = element.querySelector("input"), drop = element.querySelector(".drop");
let turn = Promise.resolve();

function send(file, bar, state) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(), form = new FormData();
    form.append("file", file);
    request.open("POST", "api/documents");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => ([bar.value, state.textContent] = [loaded / total, "Sending"]);
    request.upload.onload = () => (bar.removeAttribute("value"), (state.textContent = "Reading"));
    request.onloadend = () => {
      const report = request.response ?? { detail: "It could not be sent. Is it a file, and within the size limit?" };
      const problem = report.detail ?? [...report.failed, ...report.skipped][0]?.reason;
      const kept = report.added?.[0]?.split(/[\\/]/).pop();
      const outcome = !kept ? "Already in the index" : kept === file.name ? "Added" : `Added as ${kept}`;
      const read = kept || report.updated?.length || report.unchanged?.length;
      state.textContent = read ? `✓ ${outcome}${problem ? `, but ${problem}` : ""}` : `✗ Not added: ${problem}`;
      bar.remove();
      trigger("upload");
      resolve();
    };
    request.send(form);
  });
}

input.addEventListener("change", () => {
  for (const file of input.files) {
    const [row, name, bar, state] = ["li", "b", "progress", "span"].map((tag) => document.createElement(tag));
    [name.textContent, bar.value, state.textContent] = [file.name, 0, "Waiting"];
    row.append(name, bar, state);
    element.querySelector(".uploads").append(row);
    turn = turn.then(() => send(file, bar, state));
  }
  input.value = "";
});
for (const type of ["dragenter", "dragleave", "drop"]) {
  input.addEventListener(type, () => drop.classList.toggle("over", type === "dragenter"));
}
