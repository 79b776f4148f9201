"""Every phrase that moot says in Spanish, by its English. Only a consultation is so answered."""

import re
from collections.abc import Callable, Iterable

from moot.brief import Language
from moot.evidence.checks import Absence, CheckedEvidence
from moot.text import fold, listing

Say = Callable[[str], str]


def speaker(language: Language) -> Say:
    return (lambda phrase: SPANISH.get(phrase, phrase)) if language == "es" else str


def listed(items: Iterable[str], say: Say) -> str:
    names, last = list(items), say("and")
    # "y" becomes "e" before the sound of an i.
    softened = last == "y" and names and re.match("h?i(?![aeo])", fold(names[-1]))
    return listing(names, "e" if softened else last)


class SpanishEvidence(CheckedEvidence):
    """It names itself in Spanish, in every kind of report."""

    @property
    def label(self) -> str:
        return ", ".join(SPANISH.get(part, part) for part in super().label.split(", "))

    @property
    def place(self) -> str:
        if not isinstance(self.evidence, Absence):
            return super().place
        within = self.evidence.within or "el repositorio"
        return f"sin coincidencias de /{self.evidence.no_match_for}/ en {within}"


WARNINGS = {
    "relay": "Un agente de código ejecutó los modelos, y aislarlos era tarea suya.",
    "repo-unchanged": "Ningún archivo cambió durante la ejecución.",
    "small-model": "El modelo es pequeño, así que este resultado prueba poco. Para uno más sólido, "
    "usa --model anthropic:NOMBRE u openai:NOMBRE, o --model relay desde un agente de código.",
}
"""By code. A warning that names files or causes stays as it was written."""

SPANISH = {
    # A consultation's account.
    "and": "y",
    "backend and data proposers": "proponentes de backend y datos",
    "product proposers": "proponentes de producto",
    "agreed": "acordado",
    "not reviewed": "sin revisar",
    "disputed": "en disputa",
    "evidence failed": "evidencia fallida",
    "Choose {option}: the proposers agree.": "Elige {option}: los proponentes coinciden.",
    "Each has its place: {places}.": "Cada opción tiene su lugar: {places}.",
    "{option} for {areas}": "{option} para {areas}",
    "No agreement: {sides}.": "No hay acuerdo: {sides}.",
    "No consensus: {heard} of {count} proposers choose {option}, and one failed.": "No hay "
    "consenso: {heard} de {count} proponentes eligen {option} y uno falló.",
    "Only {heard} of {count} proposers were heard: the one for {option} failed.": "Solo se oyó a "
    "{heard} de {count} proponentes: falló el de {option}.",
    "The proposer of {option} failed in the round, so what it left unanswered is disputed.": "El "
    "proponente de {option} falló en la ronda, así que lo que no respondió queda en disputa.",
    "Findings rejected because their evidence failed its check: {count} of {total}.": "Hallazgos "
    "rechazados porque su evidencia no superó la comprobación: {count} de {total}.",
    "The proposers choose alike, but no agreed finding supports their choice.": "Los proponentes "
    "eligen lo mismo, pero ningún hallazgo acordado lo respalda.",
    "The proposers are samples of one model, so they can all be wrong the same way.": "Los "
    "proponentes son muestras de un mismo modelo, así que pueden equivocarse todos igual.",
    "The proposer for {option} repeated itself, and gave fewer than three findings.": "El "
    "proponente de {option} se repitió y dio menos de tres hallazgos.",
    "Answer": "Respuesta",
    "What you give up: {claim}": "A qué renuncias: {claim}",
    "For {areas}, choose {option}. {claim}": "Para {areas}, elige {option}. {claim}",
    "For {option}: {reason}": "A favor de {option}: {reason}",
    "They disagree on {areas}.": "Discrepan en {areas}.",
    "{proposer} objects: {reason}": "{proposer} objeta: {reason}",
    "They dispute no finding, and differ on how much each one weighs.": "No discuten ningún "
    "hallazgo: difieren en cuánto pesa cada uno.",
    "In dispute": "En disputa",
    "The proposers": "Los proponentes",
    "All findings": "Todos los hallazgos",
    "Proposer of {option}": "Proponente de {option}",
    "chooses {option}": "elige {option}",
    "chooses {option} (at first, {first})": "elige {option} (al principio, {first})",
    "for {option}": "a favor de {option}",
    "{proposer} disputes it.": "{proposer} lo discute.",
    "Not every proposer answered it.": "No todos los proponentes lo respondieron.",
    "This disputed finding proves true: {claim}": "Se confirma este hallazgo en disputa: {claim}",
    "{count} blind {experts}": "{count} {experts}, a ciegas,",
    "{who} agreed on {agreed} of {total} findings in one round.": "{who} acordaron {agreed} de "
    "{total} hallazgos en una ronda.",
    "{who} gave the same findings, so no round was needed.": "{who} dieron los mismos hallazgos, "
    "así que no hizo falta otra ronda.",
    "{who} chose the same, so no round was needed.": "{who} eligieron lo mismo, así que no hizo "
    "falta otra ronda.",
    "none of them": "ninguna",
    "None of the options works.": "Ninguna de las opciones funciona.",
    "That is yours to settle.": "Te toca decidirlo.",
    "That is for the asker to settle.": "Le toca decidirlo a quien preguntó.",
    # What every account gains.
    "That was your leaning.": "Era tu preferencia.",
    "That was the asker’s leaning.": "Era la preferencia de quien preguntó.",
    "You leaned to {}.": "Te inclinabas por {}.",
    "The asker leaned to {}.": "Quien preguntó se inclinaba por {}.",
    "Your sealed leaning was “{}”.": "Tu preferencia oculta era «{}».",
    "The asker’s sealed leaning was “{}”.": "La preferencia oculta de quien preguntó era «{}».",
    "Basis: measured. moot ran the code, and the result decides it.": "Base: medido. moot ejecutó "
    "el código, y el resultado lo decide.",
    "Basis: quoted. It rests on words that moot found, not on a measurement.": "Base: citado. Se "
    "apoya en palabras que moot comprobó, no en una medición.",
    "Unmeasured: {} leads on an estimate.": "Sin medir: {} va delante por estimación.",
    "Unmeasured: {} leads on no checked evidence.": "Sin medir: {} va delante sin pruebas "
    "comprobadas.",
    "Close call: {} is slightly ahead.": "Muy igualado: {} va algo por delante.",
    "Unmeasured. {}": "Sin medir. {}",
    "Close call. {}": "Muy igualado. {}",
    "What would tip it: {}": "Qué lo inclinaría: {}",
    "What would settle it": "Qué lo resolvería",
    "A measurement, or a quote from the code, for the deciding point.": "Una medición, o una cita "
    "del código, para el punto decisivo.",
    "To have it measured: {}": "Para medirlo: {}",
    "What {} lacks": "Qué le falta a {}",
    "What every option lacks": "Qué les falta a todas las opciones",
    "What the check printed": "Lo que imprimió la comprobación",
    "What moot ran": "Lo que moot ejecutó",
    # The report around it.
    "seat": "puesto",
    "{} tokens in": "{} tokens de entrada",
    " ({} cached)": " ({} en caché)",
    ", {} out": ", {} de salida",
    "free": "gratis",
    "under $0.01": "menos de $0.01",
    "Cut: {}.": "Recortado: {}.",
    "Sealed from the seats: {}": "Oculto a los puestos: {}",
    "The clerk reworded the brief: --full shows how.": "Se reformuló el planteamiento: véase "
    "--full.",
    "To record it: {}": "Para registrarlo: {}",
    "On record: {}": "Registrado: {}",
    "For all of it: {}": "Para verlo todo: {}",
    "for all of it: {}": "para verlo todo: {}",
    "Question": "Pregunta",
    "The quoted code": "El código citado",
    "The full record": "El acta completa",
    "The brief, the dossier and the seats": "El planteamiento, el dosier y los puestos",
    "Options": "Opciones",
    "Brief": "Planteamiento",
    "feature": "funcionalidad",
    "constraint": "restricción",
    "What intake changed": "Cambios en el planteamiento",
    "sealed": "oculto",
    "Dossier": "Dosier",
    "file": "archivo",
    "lines": "líneas",
    "Seats": "Puestos",
    "model": "modelo",
    "status": "estado",
    "done": "respondió",
    "read beyond the dossier": "leyó además del dosier",
    "nothing more": "nada más",
    "Warning": "Aviso",
    "Caveat": "Salvedad",
    "The record": "El acta",
    "The setting": "El contexto",
    "What each seat saw": "Lo que vio cada puesto",
    "A verified quote shows that the words are there, not that the claim follows from them.": "Una "
    "cita verificada muestra que las palabras están ahí, no que prueben la afirmación.",
    "To check it all again, with no model, ask for the file that this makes:": "Para comprobarlo "
    "todo de nuevo, sin modelo, pide el archivo que crea esta orden:",
    "Then run:": "Después ejecuta:",
    "Asked by {}": "Pregunta de {}",
    "Language models argued and judged this.": "Lo argumentaron y juzgaron modelos de lenguaje.",
    "They were not told which option the asker favoured.": "No sabían qué opción prefería quien "
    "preguntó.",
    "moot, a program, checked their evidence and did the counting.": "moot, un programa, comprobó "
    "su evidencia e hizo el recuento.",
    "Link to: {}": "Enlace a: {}",
    "Summary": "Resumen",
    "conversation": "conversación",
    "conversations": "conversaciones",
    "seats": "puestos",
    "a coding agent’s model": "el modelo de un agente de código",
    # Evidence.
    "cited": "referencia",
    "quote verified": "cita verificada",
    "quote failed": "cita fallida",
    "search verified": "búsqueda verificada",
    "search failed": "búsqueda fallida",
    "citation failed": "referencia fallida",
    "experiment verified": "experimento verificado",
    "experiment failed": "experimento fallido",
    "in a comment": "en un comentario",
    "but not of this code": "pero no de este código",
}
