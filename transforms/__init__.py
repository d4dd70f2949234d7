"""The Beam side of etv-beam: DoFns and transforms over the engine."""

from etv_beam.transforms.chunking import ChunkPages, WriteChunks
from etv_beam.transforms.enrichment import EnrichLayout, EnrichWithText
from etv_beam.transforms.extraction import ExtractText
from etv_beam.transforms.inference import EastModelHandler
from etv_beam.transforms.rows import AsRows
from etv_beam.transforms.stages.detection import (
    DetectText,
    DetectTextFn,
    SuppressOverlaps,
    SuppressOverlapsFn,
)
from etv_beam.transforms.stages.reading import (
    LoadPagesFn,
    MatchDocuments,
    MatchDocumentsFn,
    ReadPages,
    SplitPagesFn,
)
from etv_beam.transforms.stages.recognition import RecognizeText, RecognizeTextFn
from etv_beam.transforms.write_documents import WriteDocuments
from etv_beam.transforms.write_records import WriteBigQuery, WriteJsonl, WriteParquet
from etv_beam.transforms.write_report import WriteReport

__all__ = [
    "AsRows",
    "ChunkPages",
    "DetectText",
    "DetectTextFn",
    "EastModelHandler",
    "EnrichLayout",
    "EnrichWithText",
    "ExtractText",
    "LoadPagesFn",
    "MatchDocuments",
    "MatchDocumentsFn",
    "ReadPages",
    "RecognizeText",
    "RecognizeTextFn",
    "SplitPagesFn",
    "SuppressOverlaps",
    "SuppressOverlapsFn",
    "WriteBigQuery",
    "WriteChunks",
    "WriteDocuments",
    "WriteJsonl",
    "WriteParquet",
    "WriteReport",
]
