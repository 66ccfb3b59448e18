format: 1
extends: so101
