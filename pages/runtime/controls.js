// A pop-up menu is drawn at the very end of the page. Tab goes from its button straight into it.
const FOCUSABLE = ":is(button, input, textarea, select, a[href], [tabindex]):not([tabindex='-1'], [disabled])";
addEventListener("keydown", event => {
    const isOpener = event.target.matches?.("[data-testid=stPopoverButton][aria-expanded=true]");
    if (event.key !== "Tab" || event.shiftKey || !isOpener) return;
    const controls = document.querySelectorAll(`[data-testid=stPopoverBody] ${FOCUSABLE}`);
    const first = [...controls].find(control => control.checkVisibility());
    if (first) event.preventDefault();
    first?.focus();
});

// A click on a download button also ends the typing before it. The file must wait for that edit, or it is the old one.
const DOWNLOAD = "[data-testid=stDownloadButton] button", CALM_MS = 300;
let lastBusy = -Infinity;
addEventListener("change", () => (lastBusy = performance.now()), true);

function isCalm() {
    const running = "[data-testid=stApp]:not([data-test-script-state=notRunning]), .input-grid[aria-busy=true]";
    if (document.querySelector(running)) lastBusy = performance.now();
    return performance.now() - lastBusy > CALM_MS;
}

async function holdDownload(event) {
    const button = event.target.closest?.(DOWNLOAD), page = location.pathname;
    if (!button || !event.isTrusted || isCalm()) return;
    event.stopPropagation();
    const label = button.textContent;
    const alike = () => [...document.querySelectorAll(DOWNLOAD)].filter(each => each.textContent === label);
    const place = alike().indexOf(button);
    while (!isCalm()) await new Promise(resume => setTimeout(resume, 50));
    if (location.pathname === page) alike()[place]?.click();
}
addEventListener("click", holdDownload, true);

// Leaving a page, Streamlit first adds its address without the query, so Back would find every choice undone.
const push = history.pushState.bind(history);
let isStripped = false;
for (const action of ["pointerdown", "keydown", "popstate"]) addEventListener(action, () => (isStripped = false), true);
history.pushState = (state, title, address) => {
    const next = new URL(address, location), isSamePage = next.pathname === location.pathname;
    if (isStripped && !isSamePage) {
        isStripped = false;
        return history.replaceState(state, title, address);
    }
    isStripped = isSamePage && !next.search && Boolean(location.search);
    push(state, title, address);
};

export default function () {}
