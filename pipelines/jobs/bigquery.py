"""What can be known of a BigQuery table before any page is read."""

from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions

from etv_beam.runtime.errors import SetupError, StorageError


def full_name(table: str, options: PipelineOptions) -> str:
    """`PROJECT:DATASET.TABLE`, from any spelling that Beam takes."""
    try:
        import google.cloud.bigquery  # noqa: F401
    except ImportError as error:
        raise SetupError("--table needs the gcp extra") from error
    from apache_beam.io.gcp.bigquery_tools import parse_table_reference

    found = parse_table_reference(table)
    if not (project := found.projectId or options.view_as(GoogleCloudOptions).project):
        raise ValueError(f"--table needs a project, in its name or by --project: {table}")
    return f"{project}:{found.datasetId}.{found.tableId}"


def check_loadable(table: str, may_replace: bool, options: PipelineOptions) -> None:
    """The load comes last, so without this these would show only after all the OCR."""
    from google.api_core.exceptions import Forbidden, GoogleAPIError, NotFound
    from google.auth.exceptions import GoogleAuthError
    from google.cloud import bigquery

    if not (options.view_as(GoogleCloudOptions).temp_location or "").startswith("gs://"):
        raise ValueError("--table needs a --temp_location on Cloud Storage")
    project, _, name = table.rpartition(":")
    dataset = bigquery.DatasetReference(project, name.partition(".")[0])
    try:
        client = bigquery.Client(project)
        try:
            rows = client.get_table(dataset.table(name.partition(".")[2])).num_rows
        except NotFound:
            client.get_dataset(dataset)
            rows = 0
    except NotFound:
        missing = f"{project}:{dataset.dataset_id}"
        raise ValueError(f"there is no data set {missing}: make it with bq mk") from None
    except Forbidden:
        return  # the workers' account may have rights that the launcher's lacks
    except GoogleAuthError as error:
        raise SetupError(f"--table needs Google Cloud credentials: {error}") from error
    except GoogleAPIError as error:
        raise StorageError(f"{table}: {error}") from error
    if rows and not may_replace:
        raise ValueError(
            f"{table} has rows that this output folder's runs did not load: name another table"
        )
