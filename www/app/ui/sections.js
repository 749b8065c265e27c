// Scrolls to a section of the panel when it is unfolded, since it often opens out of sight.

for (const section of document.querySelectorAll(".controls > details")) {
  section.addEventListener("toggle", () => {
    if (section.matches("[open]")) section.scrollIntoView({ block: "nearest" });
  });
}
