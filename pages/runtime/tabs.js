// Tells the server which tab this is. The token lives in the tab's own storage, so no link or other tab carries it.

const STORED = "costfs-tab";
const before = JSON.parse(sessionStorage.getItem(STORED) ?? "{}");
const tab = { token: before.token, hadWork: before.hadWork };
// On a reload, this page began before the last one ended. A tab that was closed and reopened begins later.
let unbroken = before.leftAt > performance.timeOrigin - 500;
let tell, answered;

function store(more) {
    sessionStorage.setItem(STORED, JSON.stringify({ ...tab, ...more }));
}

store();
addEventListener("pagehide", () => store({ leftAt: Date.now() }));
document.cookie = "costfs=1; path=/; SameSite=Strict"; // says only that this browser has tabs to ask about

// After a lost connection Streamlit shows the old page until the next click, and then loses that click.
const app = document.querySelector("[data-testid=stApp]");
new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && tell("hello", { at: Date.now() })).observe(
    app,
    { attributeFilter: ["data-test-connection-state"] },
);

export default function ({ data, setStateValue }) {
    tell = setStateValue;
    if (data.token) {
        Object.assign(tab, { token: data.token, hadWork: data.had_work });
        unbroken = true;
        store();
    } else if (answered !== data.question) {
        answered = data.question;
        tell("hello", { question: data.question, token: tab.token, had_work: tab.hadWork, unbroken });
    }
}
