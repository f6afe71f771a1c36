/** Copy text. `navigator.clipboard` is missing on plain http, which many homes use. */
export function copy(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  // Safari copies only when something is selected.
  const carrier = document.createElement("span");
  carrier.textContent = text;
  document.body.append(carrier);
  getSelection().selectAllChildren(carrier);
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  carrier.remove();
  return copied;
}
