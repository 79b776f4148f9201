"""What a report says around a consultation that was asked in Spanish."""

from moot.evidence.checks import Absence, CheckedEvidence
from moot.protocols.account import Account, Points, Section

PHRASES = {
    "and": "y",
    "seat": "puesto",
    "line": "línea",
    "{} tokens in": "{} tokens de entrada",
    " ({} cached)": " ({} en caché)",
    ", {} out": ", {} de salida",
    "free": "gratis",
    "under $0.01": "menos de $0.01",
    "{} of {}": "{} de {}",
    "The dossier had no room for {}.": "En el dosier no hubo sitio para {}.",
    "Seats with tools could read the rest.": "Los puestos con herramientas podían leer el resto.",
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
    "Caveats": "Salvedades",
    "Summary": "Resumen",
    "The record": "El acta",
    "The setting": "El contexto",
    "What each seat saw": "Lo que vio cada puesto",
    "A verified quote shows that the words are there, not that the claim follows from them.": "Una "
    "cita verificada muestra que las palabras están ahí, no que prueben la afirmación.",
    "To check it all again, with no model, ask for the file that this makes:": "Para comprobarlo "
    "todo de nuevo, sin modelo, pide el archivo que crea esta orden:",
    "Then run:": "Después ejecuta:",
    "Skip to the reasons": "Ir a las razones",
    "Asked by {}": "Pregunta de {}",
    "Language models argued and judged this.": "Lo argumentaron y juzgaron modelos de lenguaje.",
    "They were not told which option the asker favoured.": "No sabían qué opción prefería quien "
    "preguntó.",
    "moot, a program, checked their evidence and did the counting.": "moot, un programa, comprobó "
    "su evidencia e hizo el recuento.",
}

WARNINGS = {
    "relay": "Los agentes del anfitrión ocuparon los puestos, y aislarlos era tarea suya.",
    "repo-unchanged": "Ningún archivo cambió durante la ejecución.",
    "small-model": "El modelo es pequeño, así que este resultado prueba poco. Para uno más sólido, "
    "usa --model anthropic:NOMBRE u openai:NOMBRE, o --model relay desde un agente de código.",
}
"""By code. A warning that names files or causes stays as it was written."""

_LABELS = {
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


class _SpanishCheck(CheckedEvidence):
    @property
    def label(self) -> str:
        return ", ".join(_LABELS.get(part, part) for part in super().label.split(", "))

    @property
    def place(self) -> str:
        if not isinstance(self.evidence, Absence):
            return super().place
        within = self.evidence.within or "el repositorio"
        return f"sin coincidencias de /{self.evidence.no_match_for}/ en {within}"


def with_labels(account: Account) -> Account:
    """The same account, with checks that name themselves in Spanish in every kind of report."""

    def labelled(section: Section) -> Section:
        if not isinstance(section.block, Points):
            return section
        made = tuple(
            point.model_copy(
                update={"checks": tuple(_SpanishCheck(**dict(c)) for c in point.checks)}
            )
            for point in section.block.points
        )
        return section.model_copy(update={"block": Points(points=made)})

    return account.model_copy(update={"sections": tuple(map(labelled, account.sections))})
