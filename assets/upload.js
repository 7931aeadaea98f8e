// Uploads stream from disk to the server; dcc.Upload would hold the whole file in memory.
(() => {
  const zone = () => document.getElementById("drop-zone");
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const say = (...parts) => document.getElementById("upload-status")?.replaceChildren(...parts);
  const fail = (textContent) => say(element("div", { className: "notice error", role: "alert", textContent }));
  let current = null;

  function upload(file) {
    const most = Number(zone().dataset.mostBytes);
    if (file.size > most) {
      return fail(`${file.name} has more than ${most.toLocaleString("en")} bytes, which is the limit. Set EBM_MAX_BYTES to raise it.`);
    }
    current?.abort();
    const request = (current = new XMLHttpRequest());
    const label = element("span", { textContent: `Uploading ${file.name}` });
    const bar = element("progress", { max: 1, value: 0, ariaLabel: "Upload" });
    const cancel = element("button", { textContent: "Cancel", onclick: () => request.abort() });
    say(label, bar, cancel);
    request.upload.onprogress = (event) => (bar.value = event.loaded / (event.total || 1));
    request.upload.onload = () => {
      label.textContent = `Reading ${file.name}`;
      bar.removeAttribute("value");
      cancel.remove();
    };
    request.onabort = () => say();
    request.onerror = () => fail(`${file.name} could not be sent. Is it a file, is the server running, and has its disk room?`);
    request.onload = () => {
      const answer = request.response ?? { error: `The server refused ${file.name} (${request.statusText}).` };
      if (!answer.url) return fail(answer.error);
      say();
      if (answer.run) dash_clientside.set_props("launch", { data: answer.run });
      scrollTo(0, 0); // a drop zone may be far down a page whose top shows the result
      window.workbench.navigate(answer.url);
    };
    request.open("POST", zone().dataset.route);
    request.responseType = "json";
    request.setRequestHeader("X-File-Name", encodeURIComponent(file.name));
    request.setRequestHeader("Prefer", "respond-async"); // a long reading shows on its own page
    request.send(file);
  }

  const picker = element("input", { type: "file", id: "file-picker", hidden: true });
  picker.onchange = () => {
    if (picker.files.length) upload(picker.files[0]);
    picker.value = "";
  };
  document.body.append(picker);
  addEventListener("click", (event) => event.target.closest("#drop-zone") && picker.click());

  // A file may be dropped anywhere. On other pages the browser must not open it in place of the app.
  const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone()?.classList.add("over");
  });
  addEventListener("dragleave", () => zone()?.classList.remove("over"));
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    const [file, ...others] = event.dataTransfer.files;
    if (!zone()) window.workbench.navigate("data");
    for (let tries = 0; !zone() && tries < 100; tries++) await new Promise((done) => setTimeout(done, 50));
    zone().classList.remove("over");
    if (others.length) fail("Drop one file at a time.");
    else upload(file);
  });
})();
