// The fields that set the form of a delivery, for a new run and for a finished one.

import { field, html } from "./dom.js";

const FORMATS = [["wav", "WAV"], ["flac", "FLAC"], ["mp3", "MP3"], ["ogg", "Ogg Vorbis"], ["opus", "Opus"]];
const WITH_BITS = ["wav", "flac"];
const RATES_HZ = [22_050, 32_000, 44_100, 48_000, 96_000];
const USUAL = { format: "wav", bits: null, rate: null, loudness: null, cuts: [], stems: false, pdf: false };

const option = ([value, label]) => html("option", { value }, label);
const rateOption = (hz) => option([hz, `${hz / 1000} kHz`]);
const numberIn = (control) => (control.value && !control.disabled ? Number(control.value) : null);

export function deliveryFields() {
  const format = html("select", { onchange: fitFormat }, FORMATS.map(option));
  const bits = html("select", [["", "as made"], [16, "16-bit"], [24, "24-bit"]].map(option));
  const rate = html("select", option(["", "as made"]), RATES_HZ.map(rateOption));
  const loudness = html("input", { type: "number", min: -60, max: -5, step: "any", placeholder: "as made" });
  const cuts = html("input", { placeholder: "30, 15", pattern: String.raw`[\s,]*(\d+(\.\d+)?([\s,]+|$))*`, title: "Lengths in seconds, such as 30, 15" });
  const [stems, pdf] = [html("input", { type: "checkbox" }), html("input", { type: "checkbox" })];
  let shown = USUAL;

  function fitFormat() {
    bits.disabled = !WITH_BITS.includes(format.value);
    rate.disabled = format.value === "opus"; // It is always 48 kHz.
  }

  return {
    element: html(
      "div.delivery-fields",
      field("Format", format),
      field("Bit depth", bits),
      field("Sample rate", rate),
      field("Loudness in LUFS", loudness),
      field("Cuts in seconds", cuts),
      html("div.checks", html("label.check", stems, "Stems"), html("label.check", pdf, "PDF score and parts")),
    ),

    /** Only what the user has changed, since the rest may follow from the request's own words. */
    changes() {
      const now = {
        format: format.value,
        bits: numberIn(bits),
        rate: numberIn(rate),
        loudness: numberIn(loudness),
        cuts: cuts.value.match(/[\d.]+/g)?.map(Number) ?? [],
        stems: stems.checked,
        pdf: pdf.checked,
      };
      return Object.fromEntries(Object.entries(now).filter(([name, value]) => String(value) !== String(shown[name])));
    },

    show(form) {
      shown = form;
      if (form.rate && !rate.querySelector(`[value="${form.rate}"]`)) rate.append(rateOption(form.rate));
      [format.value, bits.value, rate.value, loudness.value] = [form.format, form.bits ?? "", form.rate ?? "", form.loudness ?? ""];
      [cuts.value, stems.checked, pdf.checked] = [form.cuts.join(", "), form.stems, form.pdf];
      fitFormat();
    },
  };
}
