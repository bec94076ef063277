"""Following values through the transactions that ran."""
