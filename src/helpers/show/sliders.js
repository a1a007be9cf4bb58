// Jupyter's front ends may not set currentScript, so look for every figure not yet wired up.
for (const root of document.querySelectorAll(".fl-explore:not([data-ready])")) {
  root.dataset.ready = "yes";
  const frames = JSON.parse(root.querySelector("script[type='application/json']").textContent);
  const inputs = [...root.querySelectorAll("input, select")];
  root.addEventListener("input", () => {
    for (const input of root.querySelectorAll("input")) {
      const label = JSON.parse(input.dataset.labels)[input.value];
      input.nextElementSibling.textContent = label;
      input.setAttribute("aria-valuetext", label);
    }
    root.querySelector("img").src = frames[inputs.map((input) => input.value).join(",")];
  });
}
