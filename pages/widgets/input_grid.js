// A table of plain inputs. The browser owns a cell from the first key until the server confirms the edit, so no
// redraw can take it away. All of the user's text goes in as text, never as HTML.

const unconfirmed = new Map(); // a grid's name → its edits, oldest first; they outlive the page that showed the grid
const STEPS = { Enter: [1, 0], ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const thisLoad = Math.random().toString(36).slice(2);
let editsMade = 0;

export default function ({ data, parentElement, setStateValue }) {
    const edits = unconfirmed.get(data.name) ?? [];
    unconfirmed.set(data.name, edits);
    edits.splice(0, edits.findIndex(edit => edit.id === data.confirmed) + 1);

    const layout = JSON.stringify([data.name, data.corner, data.rows, data.columns]);
    let grid = parentElement.querySelector(".input-grid");
    if (grid?.layout !== layout) {
        grid?.remove();
        grid = Object.assign(build(parentElement, data), { layout });
        if (edits.length) setStateValue("edits", edits);
    }
    grid.ariaBusy = edits.length > 0;
    listen(grid, (box, text) => {
        edits.push({ id: `${thisLoad}-${++editsMade}`, ...box.cell, text });
        grid.ariaBusy = true;
        setStateValue("edits", edits);
    });
    data.cells.forEach((values, row) =>
        values.forEach((value, column) => show(grid.querySelector("tbody").rows[row].cells[column + 1], value, edits)),
    );
}

function add(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function build(parent, { label, corner, rows, columns }) {
    const grid = add(parent, "div", { className: "input-grid" });
    const table = add(grid, "table", { ariaLabel: label });
    const head = table.createTHead().insertRow();
    add(head, "th", { scope: "col", textContent: corner });
    for (const { heading, help } of columns) add(head, "th", { scope: "col", textContent: heading, title: help });
    const body = table.createTBody();
    for (const row of rows) {
        const line = body.insertRow();
        add(line, "th", { scope: "row", textContent: row.heading });
        for (const column of columns) {
            const cell = line.insertCell();
            if (!column.editable) continue;
            const box = add(cell, column.options.length ? "select" : "input", {
                ariaLabel: `${row.heading}, ${column.spoken}`,
                autocomplete: "off",
                spellcheck: false,
                cell: { row: row.name, column: column.name },
            });
            for (const option of column.options) add(box, "option", { value: option, textContent: option });
        }
    }
    return grid;
}

function show(cell, value, edits) {
    const box = cell.querySelector("input, select");
    if (Array.isArray(value)) {
        const bars = Object.assign(document.createElement("div"), { className: "bars" });
        for (const height of value) add(bars, "span").style.height = `${(100 * height) / Math.max(...value)}%`;
        cell.replaceChildren(bars);
    } else if (!box) {
        cell.textContent = value;
    } else if (box.settled === undefined || box.value === box.settled) {
        const own = edits.findLast(edit => edit.row === box.cell.row && edit.column === box.cell.column);
        box.settled = own && !isBlock(own.text) ? own.text : value;
        if (box.value === box.settled) return;
        box.value = box.settled;
        if (box === document.activeElement) box.select?.();
    }
}

function isBlock(text) {
    return /[\t\n]/.test(text);
}

function listen(grid, send) {
    const settle = ({ target: box }) => {
        if (box.cell && box.value !== box.settled) send(box, (box.settled = box.value));
    };
    grid.onchange = settle;
    grid.oninput = event => event.inputType === "insertFromPaste" && settle(event);
    grid.onpaste = event => {
        const box = event.target, text = event.clipboardData.getData("text/plain").replace(/[\r\n]+$/, "");
        if (!box.cell || !isBlock(text)) return;
        event.preventDefault();
        box.value = box.settled;
        send(box, text);
    };
    grid.onkeydown = event => {
        const box = event.target;
        if (!box.cell || event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
        if (event.key === "Escape") box.value = box.settled;
        const step = stepOf(event, box);
        if (!step) return;
        event.preventDefault();
        settle(event);
        const cell = box.parentElement, line = grid.querySelector("table").rows[cell.parentElement.rowIndex + step[0]];
        const next = line?.cells[cell.cellIndex + step[1]]?.querySelector("input, select") ?? box;
        next.focus();
        next.select?.();
    };
    for (const box of grid.querySelectorAll("input")) Object.assign(box, { onfocus: box.select, onblur: settle });
}

// Sideways, the arrows move within the text until they reach its end.
function stepOf({ key, shiftKey }, box) {
    if (shiftKey) return key === "Enter" ? STEPS.ArrowUp : null;
    if (key === "ArrowLeft" && box.selectionStart > 0) return null;
    if (key === "ArrowRight" && box.selectionEnd < box.value.length) return null;
    return STEPS[key];
}
