// An upload that is too large is refused before it is sent, and one that is sent says so.
for (const form of document.querySelectorAll("form[data-upload-limit]")) {
  const inputs = [...form.querySelectorAll("input[type=file]")];
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("change", () => {
    const size = inputs.flatMap((input) => [...input.files]).reduce((sum, file) => sum + file.size, 0);
    inputs[0].setCustomValidity(size > form.dataset.uploadLimit ? form.dataset.tooLarge : "");
  });
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Uploading…" }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}
