// What a reader would stumble on. Each function lists the faults of one kind in the open page.
({
  // The words that run on from one line to the next. A line may end at a hyphen, a slash or a space.
  brokenWords() {
    const found = [], range = new Range();
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const text = walker.currentNode;
      if (text.parentElement.closest("math")) continue;
      for (const word of text.data.matchAll(/[\p{L}\p{N}_]+(\.\p{N}+)?/gu)) {
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        const pieces = [...range.getClientRects()].filter(piece => piece.width > 0);
        if (pieces.some(piece => piece.top > pieces[0].top + pieces[0].height / 2)) found.push(word[0]);
      }
    }
    return found;
  },

  // Whatever reaches beyond the window, or is cut by a box that cannot be scrolled in that direction.
  outOfReach() {
    const found = [], root = document.documentElement;
    if (root.scrollWidth > root.clientWidth) found.push(`the page is ${root.scrollWidth} px wide`);
    for (const element of document.querySelectorAll("body *:not(math *)")) {
      const {overflowX, overflowY} = getComputedStyle(element);
      const across = /hidden|clip/.test(overflowX) && element.scrollWidth > element.clientWidth + 1;
      const down = /hidden|clip/.test(overflowY) && element.scrollHeight > element.clientHeight + 2;
      if (across || down) found.push(element.textContent.trim().slice(0, 80));
    }
    return found;
  },

  // Not faults in themselves: the boxes that scroll sideways. Whether they say so is seen in a screenshot.
  scrollers() {
    return [...document.querySelectorAll("body *:not(math *)")].filter(
      element => /auto|scroll/.test(getComputedStyle(element).overflowX) && element.clientWidth > 0
        && element.scrollWidth > element.clientWidth + 4);
  },

  // The labels that leave their picture. A script cannot look into an image, so each is laid out afresh.
  clippedLabels() {
    const found = [];
    for (const image of document.images) {
      const bytes = Uint8Array.from(atob(image.src.split(",")[1]), letter => letter.charCodeAt(0));
      const source = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml");
      const holder = document.body.appendChild(document.createElement("div"));
      const picture = holder.attachShadow({mode: "open"}).appendChild(source.documentElement);
      const frame = picture.getBoundingClientRect();
      for (const label of picture.querySelectorAll("text")) {
        const box = label.getBoundingClientRect();
        const beyond = [frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom];
        if (Math.max(...beyond) > 1.5) found.push(label.textContent);
      }
      holder.remove();
    }
    return found;
  },

  // The text whose contrast with its ground is below 4.5, which is level AA of the accessibility guidelines.
  faintText() {
    const channels = colour => colour.match(/[\d.]+/g).map(Number);
    const linear = value => value <= 10 ? value / 3294 : (value / 269 + 0.0521) ** 2.4;
    const luminance = colour => {
      const [red, green, blue] = channels(colour).map(linear);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const ground = element => {
      const colour = getComputedStyle(element).backgroundColor;
      return channels(colour)[3] === 0 && element.parentElement ? ground(element.parentElement) : colour;
    };
    return [...document.querySelectorAll("body *:not(math *)")].filter(element => {
      const ratio = luminance(getComputedStyle(element).color) / luminance(ground(element));
      return Math.max(ratio, 1 / ratio) < 4.5;
    }).map(element => element.textContent.trim().slice(0, 80));
  },
})
